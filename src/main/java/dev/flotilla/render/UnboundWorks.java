package dev.flotilla.render;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.Situation;
import dev.flotilla.fate.Situations;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Run;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Settles the Works whose binding is gone, or going. */
final class UnboundWorks {
    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final Situations situations;
    private final JobRecorder jobs;
    private final WorkRetirer retirer;

    UnboundWorks(
            Templates templates,
            Bindings bindings,
            Works works,
            Situations situations,
            JobRecorder jobs,
            WorkRetirer retirer) {
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.situations = situations;
        this.jobs = jobs;
        this.retirer = retirer;
    }

    void settleOrphans(Key key, Run run) {
        if (works.of(key).stream().allMatch(work -> work.metadata().terminating())) {
            return;
        }
        if (bindings.live(key).isPresent()) {
            throw new NotReadyException("the binding " + key + " is on the hub but not yet in the cache");
        }
        settle(works.of(key), null, run);
        // If the template goes before its kind has been listed, no event ever tells of it.
        if (works.of(key).stream().anyMatch(work -> !work.metadata().terminating() && !Marks.isHeld(work))) {
            throw new NotReadyException("the Works of " + key + " are held without their binding");
        }
    }

    /** @param departing their binding, if it is still being deleted */
    void settle(List<Work> unbound, @Nullable Binding departing, Run run) {
        var live = new HashMap<ObjectId, Optional<Unstructured>>();
        for (Work work : unbound) {
            for (Copy copy : Copy.of(work)) {
                Unstructured template = live.computeIfAbsent(copy.object(), templates::live)
                        .filter(found -> found.metadata().uid().equals(work.templateUid()))
                        .orElse(null);
                var situation = new Situation(
                        template,
                        departing,
                        List.of(),
                        List.of(copy),
                        situations.facts(template, cluster -> Optional.empty()));
                Fate fate = Fates.now(situation).getOrDefault(work.cluster(), new Fate.Write());
                if (template != null && fate.leaves() && copy.job() != null) {
                    live.put(copy.object(), Optional.of(jobs.recordAbandoned(template, copy, run)));
                }
                retirer.retire(work, departing, fate, List.of(work), run);
            }
        }
    }
}
