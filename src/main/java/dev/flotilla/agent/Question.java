package dev.flotilla.agent;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Answer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent has asked the hub about a deleted Work, and decides for how long the answer may be acted on.
 *
 * @param copies how each copy was marked when it was read, before the question was put
 * @param used whether its answer came in time
 */
record Question(String text, Instant askedAt, Duration patience, Map<ObjectId, List<Object>> copies, boolean used) {
    static final Duration FIRST_PATIENCE = Duration.ofSeconds(10);
    static final Duration LONGEST_PATIENCE = Duration.ofMinutes(10);

    /** The Work's version and the time make it unlike any that another process, or a restored hub, may hold. */
    static Question first(Work work, @Nullable Unstructured copy, Instant now) {
        return new Question("", now, FIRST_PATIENCE, Map.of(), true).again(work, copy, now);
    }

    /** A hub that is busy with many deletions gets longer each time, or it would only ever give stale answers. */
    Question again(Work work, @Nullable Unstructured copy, Instant now) {
        var seen = new HashMap<>(copies);
        if (copy != null) {
            seen.put(copy.id(), marksOf(copy));
        }
        Duration next =
                used || isFresh(now) ? patience : Collections.min(List.of(patience.multipliedBy(2), LONGEST_PATIENCE));
        return new Question(work.metadata().resourceVersion() + "@" + now, now, next, Map.copyOf(seen), false);
    }

    /** Whether an answer is to this question, recent, and about the copy as it still is. */
    boolean isSettledBy(Answer answer, @Nullable Unstructured copy, Instant now) {
        return answer.question().equals(text)
                && isFresh(now)
                && (copy == null || marksOf(copy).equals(copies.get(copy.id())));
    }

    Question answered() {
        return new Question(text, askedAt, patience, copies, true);
    }

    private boolean isFresh(Instant now) {
        return !now.isBefore(askedAt) && !now.isAfter(askedAt.plus(patience));
    }

    /** Another Work that takes the copy over changes these. Its status and its scale may change all the time. */
    private static List<Object> marksOf(Unstructured copy) {
        Meta metadata = copy.metadata();
        return List.of(
                metadata.uid(),
                metadata.label(Labels.WORK_ID),
                metadata.annotation(Annotations.WORK_NAME),
                metadata.annotation(Annotations.TEMPLATE_UID));
    }
}
