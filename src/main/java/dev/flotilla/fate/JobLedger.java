package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The runs of a Job that have ended. It is kept on the template, which alone outlives Works, bindings and Clusters.
 *
 * @param uid the template's, since an exported Job carries the annotation into the next one
 * @param divided whether its completions have been shared out, which a later policy cannot undo
 * @param copies how many clusters were to run it when the first of them completed; zero until then
 */
public record JobLedger(String uid, boolean divided, int copies, List<Entry> runs) {
    /** How a run ended. */
    public enum End {
        COMPLETE,
        FAILED,
        /** It was taken out of its cluster, and what it had left to do goes elsewhere. */
        STOPPED
    }

    /** One run. {@code done} counts the completions that need not be run again. */
    public record Entry(
            String cluster, int run, End end, int done, int succeeded, int failed, String started, String ended) {
        /** What a copy has come to, were it to end now. */
        static Entry of(Copy copy, JobCopy job) {
            JsonNode status = copy.seen().tree();
            int succeeded = status.path("succeeded").asInt(0);
            End end = endOf(status)
                    .orElse(job.completions() > 0 && succeeded >= job.completions() ? End.COMPLETE : End.STOPPED);
            int done = end == End.COMPLETE && job.share() > 0 ? job.share() : Math.min(succeeded, job.allotted());
            String ended = status.path("completionTime")
                    .asString(condition(status, "Failed")
                            .path("lastTransitionTime")
                            .asString(""));
            return new Entry(
                    copy.cluster(),
                    job.run(),
                    end,
                    done,
                    succeeded,
                    status.path("failed").asInt(0),
                    status.path("startTime").asString(""),
                    ended);
        }
    }

    /** Empty if the annotation cannot be read, in which case nobody knows what has run. */
    public static Optional<JobLedger> on(Unstructured template) {
        var blank = new JobLedger(template.metadata().uid(), false, 0, List.of());
        String text = template.metadata().annotation(Annotations.JOB_RUNS);
        try {
            JobLedger stored = text.isEmpty() ? blank : Json.read(Json.parse(text), JobLedger.class);
            return Optional.of(stored.uid.equals(blank.uid) ? stored : blank)
                    .filter(ledger -> ledger.runs.stream().allMatch(entry -> entry != null && entry.end() != null));
        } catch (JacksonException | IllegalArgumentException | ClassCastException unreadable) {
            return Optional.empty();
        }
    }

    /** How a Job with that status has ended, on the hub or in a member; empty if it has not. */
    static Optional<End> endOf(JsonNode status) {
        if (condition(status, "Failed").isObject()) {
            return Optional.of(End.FAILED);
        }
        return Optional.of(End.COMPLETE)
                .filter(end -> condition(status, "Complete").isObject());
    }

    /** The template's metadata with this ledger. */
    public Meta writtenOn(Meta template) {
        return template.withAnnotation(Annotations.JOB_RUNS, runs.isEmpty() ? "" : Json.text(this));
    }

    Optional<Entry> find(String cluster, int run) {
        return runs.stream()
                .filter(entry -> entry.run() == run && entry.cluster().equals(cluster))
                .findFirst();
    }

    int nextRun(String cluster) {
        return runs.stream()
                .filter(entry -> entry.cluster().equals(cluster))
                .mapToInt(entry -> entry.run() + 1)
                .max()
                .orElse(0);
    }

    boolean any(End end) {
        return runs.stream().anyMatch(entry -> entry.end() == end);
    }

    /** @param placed how many clusters are to run the Job now; zero if it has no placement */
    JobLedger with(Entry entry, boolean shared, int placed) {
        return new JobLedger(
                uid,
                divided || shared,
                copies == 0 && entry.end() == End.COMPLETE ? placed : copies,
                Stream.concat(runs.stream(), Stream.of(entry)).toList());
    }

    private static JsonNode condition(JsonNode status, String type) {
        return status.path("conditions")
                .valueStream()
                .filter(each -> each.path("type").asString("").equals(type)
                        && each.path("status").asString("").equals(Condition.TRUE))
                .findFirst()
                .orElseGet(Json.MAPPER::missingNode);
    }
}
