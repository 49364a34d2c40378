package dev.flotilla.render;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.JobCopy;
import dev.flotilla.fate.JobPart;
import dev.flotilla.matching.Shares;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gives a Job's manifest its part of the work. */
final class JobManifests {
    private JobManifests() {}

    /**
     * Sets the completions of a new run, before overrides.
     *
     * @param part null where only the binding is known, as for a quota: every share is then taken to start now
     */
    static void share(ObjectNode job, BindingSpec spec, String cluster, @Nullable JobPart part) {
        JsonNode completions = job.at("/spec/completions");
        if (part != null && part.share() > 0) {
            job.withObjectProperty("spec").put("completions", part.share());
        } else if (part == null && completions.canConvertToInt() && spec.replicas() > 0 && spec.divided()) {
            var weights = new HashMap<String, Long>();
            spec.clusters().forEach(each -> weights.put(each.name(), (long) each.replicas()));
            Map<String, Integer> shares = Shares.apportion(
                    completions.asInt(), weights, spec.resource().uid());
            job.withObjectProperty("spec").put("completions", shares.getOrDefault(cluster, 0));
        }
    }

    /**
     * Sets what no override may change, and returns the annotations that the Work needs.
     *
     * @param previous the Work that answers for the copy so far
     */
    static Map<String, String> finish(ObjectNode job, String templateUid, JobPart part, @Nullable Work previous) {
        ObjectNode spec = job.withObjectProperty("spec");
        int run = part.run();
        if (previous != null && !previous.manifests().isEmpty()) {
            JobCopy before = JobCopy.of(previous, previous.manifests().get(0));
            if (!before.templateUid().equals(templateUid)) {
                // A recreated template adopts the object as it is marked.
                run = before.run();
            } else if (before.run() == run && part.fixed() && before.completions() >= 0) {
                spec.put("completions", before.completions());
            }
        }
        if (part.stopping()) {
            spec.put("parallelism", 0);
        }
        ObjectNode annotations = job.withObject("/metadata/annotations");
        annotations.remove(Annotations.JOB_RUN);
        var marks = new HashMap<String, String>();
        if (run > 0) {
            annotations.put(Annotations.JOB_RUN, Integer.toString(run));
            marks.put(Annotations.JOB_RUN, Integer.toString(run));
        }
        if (part.share() > 0) {
            marks.put(Annotations.JOB_SHARE, Integer.toString(part.share()));
        }
        return marks;
    }
}
