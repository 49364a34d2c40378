package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import tools.jackson.databind.JsonNode;

/**
 * What a Job's Work says of its run: one Job object in one member, from its creation to its end.
 *
 * @param run how many runs its cluster has had before
 * @param share the completions of a divided Job that it was made for; zero if it has no record of that
 * @param completions as its manifest has them; negative if it has none
 * @param paused whether its manifest allows no pods
 * @param answered whether the member has taken or refused the Work as it is now
 */
public record JobCopy(String templateUid, int run, int share, int completions, boolean paused, boolean answered) {
    public static JobCopy of(Work work, Manifest manifest) {
        JsonNode spec = manifest.tree().path("spec");
        return new JobCopy(
                work.templateUid(),
                number(work, Annotations.JOB_RUN),
                number(work, Annotations.JOB_SHARE),
                spec.path("completions").asInt(-1),
                spec.path("parallelism").asInt(1) == 0,
                Condition.find(work.status().conditions(), Work.APPLIED)
                        .filter(applied ->
                                applied.observedGeneration() == work.metadata().generation())
                        .isPresent());
    }

    /** The completions that it answers for. An override may have given its manifest another number. */
    int allotted() {
        return share > 0 ? share : Math.max(0, completions);
    }

    private static int number(Work work, String annotation) {
        String text = work.metadata().annotation(annotation);
        return text.matches("[0-9]{1,10}") ? (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE) : 0;
    }
}
