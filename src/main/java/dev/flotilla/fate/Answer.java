package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.Notes;
import dev.flotilla.api.work.Work;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The hub's word on the copies of a deleted Work, as it travels to a member's own agent. The agent asks in the Work's
 * status, and the hub decides on what it holds after that, so an answer is never older than its question.
 *
 * @param rulings one for each manifest
 */
public record Answer(String question, List<Ruling> rulings) {
    /** The Work's condition whose message is the question. */
    public static final String ASKED = "DeletionAsked";

    /** At most one is set; with neither, nothing is to be done in the member. */
    public record Ruling(Fate.@Nullable Delete delete, Fate.@Nullable Release release) {
        public Ruling {
            if (delete != null) {
                Objects.requireNonNull(delete.cause());
            }
            if (release != null) {
                Objects.requireNonNull(release.cause());
                Objects.requireNonNull(release.spared());
            }
        }

        public static Ruling of(Optional<Fate> leaving) {
            Fate fate = leaving.orElse(null);
            return new Ruling(
                    fate instanceof Fate.Delete gone ? gone : null, fate instanceof Fate.Release left ? left : null);
        }

        public Optional<Fate> fate() {
            return Optional.ofNullable(release != null ? release : delete);
        }
    }

    /** Empty if its agent has not asked. */
    public static String questionOn(Work work) {
        return Condition.find(work.status().conditions(), ASKED)
                .map(Condition::message)
                .orElse("");
    }

    /** The answer to the question that stands on a Work; empty while there is none. */
    public static Optional<Answer> on(Work work) {
        return Notes.read(work.metadata().annotation(Annotations.CLEARANCE), Answer.class)
                .filter(answer -> !answer.question.isEmpty()
                        && answer.question.equals(questionOn(work))
                        && answer.rulings.size() == work.manifests().size());
    }

    public Meta writtenOn(Meta work) {
        return work.withAnnotation(Annotations.CLEARANCE, Json.text(this));
    }
}
