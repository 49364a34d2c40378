package dev.flotilla.fate;

import java.util.Locale;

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
        return this instanceof Write || isHeldFor(Reason.SUSPENDED);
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

    /** It stays as it is, or is not made yet. */
    record Hold(Reason reason, String detail) implements Fate {
        public Hold(Reason reason) {
            this(reason, "");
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

    record Delete(Cause cause) implements Fate {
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
        AWAITS_BINDING("its binding is being made again"),
        NOT_TAKEN_BACK("nothing has asked for it to go"),
        IN_USE("other copies there would go with it");

        private final String text;

        Reason(String text) {
            this.text = text;
        }
    }

    /** Why a copy is no longer wanted. */
    enum Cause {
        TEMPLATE_DELETED("its template is deleted"),
        BINDING_DELETED("its binding is deleted and no policy holds its template"),
        WORK_DELETED("its Work is deleted"),
        CLUSTER_REMOVED("the cluster is removed"),
        EVICTED("it is evicted"),
        UNSCHEDULED("neither its placement nor a workload wants it there");

        private final String text;

        Cause(String text) {
            this.text = text;
        }
    }

    /** Why an unwanted copy is not deleted. */
    enum Spared {
        PRESERVED("preserveResourcesOnDeletion is set"),
        IN_USE("other objects would go with it");

        private final String text;

        Spared(String text) {
            this.text = text;
        }

        /** As the value of a label. */
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
