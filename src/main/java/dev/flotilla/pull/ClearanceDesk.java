package dev.flotilla.pull;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.work.Work;
import dev.flotilla.clearance.HubClearance;
import dev.flotilla.fate.Answer;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.Optional;

/** Answers agents' questions about deleted Works, and lets those go for which nothing is to be done in the member. */
public final class ClearanceDesk implements Controller {
    private final Works works;
    private final Clusters clusters;
    private final Bindings bindings;
    private final HubClearance clearance;
    private final Events events;
    private final WorkQueue<Key> queue;

    public ClearanceDesk(
            Works works,
            Clusters clusters,
            Bindings bindings,
            HubClearance clearance,
            Events events,
            Dispatcher dispatcher) {
        this.works = works;
        this.clusters = clusters;
        this.bindings = bindings;
        this.clearance = clearance;
        this.events = events;
        queue = dispatcher.queue("clearance", this::reconcile);
    }

    @Override
    public void watch() {
        works.onChange(change -> {
            Work work = change.latest();
            if (!change.writtenBy(queue) && clusters.isPulled(work.cluster())) {
                // A new one may be the successor that a deleted one waits for.
                wake(
                        change.before() != null
                                ? List.of(work)
                                : work.manifests().stream()
                                        .flatMap(manifest -> works.holding(manifest.id(), work.cluster()).stream())
                                        .toList(),
                        change.lane());
            }
        });
        bindings.onChange(change -> {
            if (!change.statusOnly()) {
                wake(works.of(change.latest().key()), change.lane());
            }
        });
        clusters.onChange(change -> {
            if (!change.latest().pushed()
                    && change.affects(cluster -> List.of(
                            cluster.pushed(),
                            cluster.ready(),
                            cluster.metadata().terminating()))) {
                wake(works.on(change.latest().name()), change.lane());
            }
        });
    }

    private void wake(List<Work> candidates, Lane lane) {
        candidates.stream()
                .filter(work -> work.metadata().terminating() && clusters.isPulled(work.cluster()))
                .forEach(work -> queue.add(work.key(), lane));
    }

    /** The answer is written at the version that has the question, which was read before the hub was asked. */
    private void reconcile(Key key, Run run) {
        Work work = works.find(key)
                .filter(found -> found.metadata().terminating()
                        && found.metadata().finalizers().contains(Finalizers.WORK))
                .orElse(null);
        Cluster cluster = work == null ? null : clusters.named(work.cluster()).orElse(null);
        if (work == null || cluster == null || cluster.pushed()) {
            return;
        }
        if (works.hasSuccessor(work)) {
            works.letGo(work, run);
            return;
        }
        List<Optional<Fate>> fates = work.manifests().stream()
                .map(manifest -> clearance.fateOf(work, manifest, cluster))
                .toList();
        // Karmada's agent would delete a copy that is wanted again, so its Work makes room for a new one at once.
        if (fates.stream().flatMap(Optional::stream).allMatch(fate -> cluster.hasForeignAgent() && fate.isRendered())) {
            works.letGo(work, run);
            return;
        }
        Optional<Fate> held = fates.stream()
                .flatMap(Optional::stream)
                .filter(fate -> !fate.leaves())
                .findFirst();
        if (held.isPresent()) {
            throw new NotReadyException(
                    "the copy in " + cluster.name() + " " + held.get().describe());
        }
        String question = Answer.questionOn(work);
        if (!question.isEmpty() && Answer.on(work).isEmpty()) {
            var answer =
                    new Answer(question, fates.stream().map(Answer.Ruling::of).toList());
            works.updateMetadata(work, answer.writtenOn(work.metadata()), run);
            announceLeftovers(work, cluster, answer);
        }
    }

    /** The agent tells on the Work, whose namespace goes with the Cluster. */
    private void announceLeftovers(Work work, Cluster cluster, Answer answer) {
        for (int ordinal = 0; ordinal < answer.rulings().size(); ordinal++) {
            Fate.Release release = answer.rulings().get(ordinal).release();
            if (release != null
                    && release.spared() != Fate.Spared.PRESERVED
                    && cluster.metadata().terminating()) {
                events.warning(
                        Events.Subject.of(Kinds.CLUSTER, cluster),
                        "LeftBehind",
                        work.manifests().get(ordinal).id() + " in " + cluster.name() + " " + release.describe());
            }
        }
    }
}
