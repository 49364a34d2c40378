package dev.flotilla.render;

import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Run;

/** Keeps a Job's ledger on the hub ahead of the Works that are deleted and created because of it. */
final class JobRecorder {
    private final Templates templates;

    JobRecorder(Templates templates) {
        this.templates = templates;
    }

    /**
     * Records the runs that have just ended. Returns false if there were any, and so all must be decided again.
     *
     * @throws NotReadyException if a run would start by a cached template that is behind the hub's
     */
    boolean isOnRecord(Unstructured job, JobRuns runs, Run run) {
        Meta recorded = runs.recordedOn(job.metadata());
        if (!recorded.equals(job.metadata())) {
            templates.store(job.gvk()).updateMetadata(job, recorded, run);
            return false;
        }
        String version = job.metadata().resourceVersion();
        if (runs.makesWork()
                && templates
                        .live(job.id())
                        .filter(live -> live.metadata().resourceVersion().equals(version))
                        .isEmpty()) {
            throw new NotReadyException(job + " is newer on the hub than in the cache");
        }
        return true;
    }

    /** Records a run that goes with its binding, and returns the template as it then is. */
    Unstructured recordAbandoned(Unstructured job, Copy copy, Run run) {
        return templates.store(job.gvk()).updateMetadata(job, JobRuns.withAbandoned(job, copy), run);
    }
}
