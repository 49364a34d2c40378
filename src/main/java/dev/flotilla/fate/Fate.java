package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What becomes of one object's copy in one cluster. */
public sealed interface Fate {

    /** In words that complete "the copy ...". */
    String describe();

    /** Whether the copy is to leave our care. */
    default boolean leaves() {
        return this instanceof Release || this instanceof Delete;
    }

    /** Whether its Work follows the template. That of a suspended copy does, though the copy does not. */
    default boolean isRendered() {
        return this instanceof Write
                || isHeldFor(Reason.SUSPENDED)
                || isHeldFor(Reason.PARKED)
                || isHeldFor(Reason.SURROUNDS)
                || isHeldFor(Reason.JOB_FINISHING)
                || isHeldFor(Reason.JOB_STOPPING);
    }

    /** Whether the cluster keeps a copy, or is to get one. */
    default boolean hasCopy() {
        return !leaves() && !isHeldFor(Reason.JOB_NOT_NEEDED);
    }

    /** Why the copy stays for good although it is no longer wanted, as its Work records it; empty if it does not. */
    default String keptAs() {
        return this instanceof Hold hold
                        && Set.of(Reason.PROTECTED, Reason.HOLDS_DATA, Reason.PARKED, Reason.STRANDED)
                                .contains(hold.reason())
                ? hold.reason().label()
                : "";
    }

    default boolean isHeldFor(Reason reason) {
        return this instanceof Hold hold && hold.reason() == reason;
    }

    /** It is made, or brought up to date. */
    record Write() implements Fate {
        @Override
        public String describe() {
            return "follows the template";
        }
    }

    /**
     * It stays as it is, or is not made yet.
     *
     * @param awaited the clusters whose copies must turn healthy first
     */
    record Hold(Reason reason, String detail, List<String> awaited) implements Fate {
        public Hold(Reason reason) {
            this(reason, "");
        }

        public Hold(Reason reason, String detail) {
            this(reason, detail, List.of());
        }

        static Hold awaiting(List<String> clusters) {
            return clusters.isEmpty()
                    ? new Hold(Reason.AWAITS_REPLACEMENT)
                    : new Hold(Reason.AWAITS_HEALTH, "those in " + String.join(", ", clusters), clusters);
        }

        @Override
        public String describe() {
            return "is held, because " + reason.text + (detail.isEmpty() ? "" : ": " + detail);
        }
    }

    /** It stays in the member, no longer managed. */
    record Release(Cause cause, Spared spared) implements Fate {
        @Override
        public String describe() {
            return "is left in place: " + cause.text + ", and " + spared.text;
        }
    }

    /** With {@code first}, nothing may replace it until its pods have ended. */
    record Delete(Cause cause, boolean first) implements Fate {
        @Override
        public String describe() {
            return "is deleted, because " + cause.text;
        }
    }

    /** Why a copy is held. */
    enum Reason {
        SUSPENDED("dispatch is suspended"),
        SUSPENDED_DEPARTURE("dispatch is suspended"),
        OUTDATED_BINDING("its binding does not follow the template as it is now"),
        RENDER_FAILED("its Work cannot be rendered"),
        AWAITS_PURGE("a copy that is purged directly must go first"),
        EVICTING("its eviction is not over"),
        AWAITS_REPLACEMENT("the copies that replace it have not been written"),
        AWAITS_HEALTH("the copies that replace it are not healthy yet"),
        SURROUNDS("a drain takes it only after the workloads beside it"),
        NEEDED("a workload there needs it"),
        STRANDED("its cluster is being removed, and it cannot be moved"),
        PROTECTED("its template is protected from deletion"),
        HOLDS_DATA("it holds data, and stays until it is deleted on the hub"),
        PARKED("it has disks there, and so stays with no replicas"),
        JOB_FINISHING("no cluster is free to take over its part of the Job"),
        JOB_STOPPING("its pods must end before the rest of its work goes elsewhere"),
        JOB_UNRECORDED("what it has done is not yet recorded on the Job"),
        JOB_AWAITED("another copy of the Job has yet to give up its work"),
        JOB_NOT_NEEDED("all of the Job's work is done, or runs elsewhere"),
        JOB_RUNS_UNKNOWN("the Job's annotation " + Annotations.JOB_RUNS + " cannot be read"),
        BRAKED("a deletion budget has tripped"),
        UNCOUNTED("a deletion budget has yet to count it"),
        AWAITS_BINDING("its binding is being made again"),
        NOT_TAKEN_BACK("nothing has asked for it to go"),
        IN_USE("other copies there would go with it");

        private final String text;

        Reason(String text) {
            this.text = text;
        }

        public String label() {
            return labelOf(this);
        }
    }

    /** Why a copy is no longer wanted. */
    enum Cause {
        TEMPLATE_DELETED("its template is deleted"),
        BINDING_DELETED("its binding is deleted and no policy holds its template"),
        WORK_DELETED("its Work is deleted"),
        CLUSTER_REMOVED("the cluster is removed"),
        EVICTED("it is evicted"),
        JOB_RUN_OVER("its run of the Job is over"),
        UNSCHEDULED("neither its placement nor a workload wants it there");

        private final String text;

        Cause(String text) {
            this.text = text;
        }

        /** Whether a user asks with it for the object's data to go too. */
        public boolean isAskedFor() {
            return this == TEMPLATE_DELETED || this == WORK_DELETED;
        }

        /** In words that complete "the copy is to go, because ...". */
        public String text() {
            return text;
        }
    }

    /** Why an unwanted copy is not deleted. */
    enum Spared {
        PRESERVED("preserveResourcesOnDeletion is set"),
        PROTECTED("its template is protected from deletion"),
        HOLDS_DATA("data would go with it"),
        STRANDED("it could not be moved"),
        IN_USE("other objects would go with it");

        private final String text;

        Spared(String text) {
            this.text = text;
        }

        /** As the value of a label. */
        public String label() {
            return labelOf(this);
        }
    }

    private static String labelOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
