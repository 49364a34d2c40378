package dev.flotilla.agent;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.delivery.Clearance;
import dev.flotilla.fate.Answer;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gets the hub's word on a deleted Work by asking on the Work itself, since an agent may read no binding or template.
 * So nothing is deleted while the hub or its control plane is away, nor on what a hub said earlier.
 */
public final class AskedClearance implements Clearance, Controller {
    private final Works works;
    private final InstantSource clock;
    private final Map<Key, Question> questions = new ConcurrentHashMap<>();

    public AskedClearance(Works works, InstantSource clock) {
        this.works = works;
        this.clock = clock;
    }

    @Override
    public void watch() {
        works.onChange(change -> {
            if (change.affects(work -> work.metadata().uid())) {
                questions.remove(change.latest().key());
            }
        });
    }

    /** The hub's answer wakes the Work. A copy that the hub holds back gets none, so waiting costs no write. */
    @Override
    public Optional<Fate> fateOf(Work work, Manifest manifest, Cluster cluster, @Nullable Unstructured copy) {
        Instant now = clock.instant();
        Question ours = questions.get(work.key());
        Optional<Answer> answer = Answer.on(work);
        if (ours != null && answer.isPresent() && ours.isSettledBy(answer.get(), copy, now)) {
            // The hub may have gone away since, or come back from a backup.
            if (!works.live(work.key()).flatMap(Answer::on).equals(answer)) {
                throw new NotReadyException("the hub no longer holds its answer about " + manifest.id());
            }
            questions.put(work.key(), ours.answered());
            return answer.get()
                    .rulings()
                    .get(work.manifests().indexOf(manifest))
                    .fate();
        }
        if (answer.isPresent() || Answer.questionOn(work).isEmpty()) {
            ask(work, ours == null ? Question.first(work, copy, now) : ours.again(work, copy, now));
        }
        throw new NotReadyException("the hub has yet to say what becomes of " + manifest.id());
    }

    private void ask(Work work, Question question) {
        questions.put(work.key(), question);
        Condition asked = Condition.of(Answer.ASKED, true, "WorkDeleted", question.text(), question.askedAt());
        works.status()
                .submit(
                        work,
                        "question",
                        stored -> stored.withStatus(new Work.Status(
                                asked.setIn(stored.status().conditions()),
                                stored.status().manifestStatuses())));
        works.status().hurry(work.key());
    }
}
