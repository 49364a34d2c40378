package dev.flotilla.brake;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.Notes;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import java.time.Instant;
import java.util.Collection;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** What the brake has noted on a Work. These marks are its state: a budget has tripped while a Work is held for it. */
public final class Marks {
    public static final String HELD = "held";

    /** A person has let it go. */
    public static final String APPROVED = "approved";

    /** It has been counted, or need not be, and the Work is about to be deleted. */
    static final String CLEARED = "cleared";

    /** Why a Work is held. An approved one keeps this. */
    public record Hold(String budget, Fate.Cause cause, Instant since) {
        public Hold {
            Objects.requireNonNull(cause);
            Objects.requireNonNull(since);
        }

        public Fate.Hold fate() {
            return new Fate.Hold(Fate.Reason.BRAKED, budget + " keeps it although " + cause.text());
        }
    }

    private Marks() {}

    /** Empty unless it is held. */
    public static Optional<Hold> holdOn(Work work) {
        return noted(work, HELD);
    }

    public static boolean isHeld(Work work) {
        return holdOn(work).isPresent();
    }

    /** The fates, with the deletions that the brake holds as the holds that they are. */
    public static SortedMap<String, Fate> over(SortedMap<String, Fate> fates, Collection<Work> works) {
        SortedMap<String, Fate> result = fates;
        for (Work work : works) {
            Optional<Hold> hold = holdOn(work);
            if (hold.isPresent() && fates.get(work.cluster()) instanceof Fate.Delete) {
                result = new TreeMap<>(result);
                result.put(work.cluster(), hold.get().fate());
            }
        }
        return result;
    }

    /** For a Work whose copy is not to be deleted after all. */
    public static Meta erased(Meta work) {
        return work.withLabel(Labels.DELETION, "").withAnnotation(Annotations.DELETION_HOLD, "");
    }

    /** The hold that a person has lifted; empty if there is none. */
    static Optional<Hold> approvalOn(Work work) {
        return noted(work, APPROVED);
    }

    static boolean is(Work work, String state) {
        return work.metadata().label(Labels.DELETION).equals(state);
    }

    static Meta held(Meta work, Hold hold) {
        return work.withLabel(Labels.DELETION, HELD).withAnnotation(Annotations.DELETION_HOLD, Json.text(hold));
    }

    static Meta cleared(Meta work) {
        return erased(work).withLabel(Labels.DELETION, CLEARED);
    }

    private static Optional<Hold> noted(Work work, String state) {
        return is(work, state)
                ? Notes.read(work.metadata().annotation(Annotations.DELETION_HOLD), Hold.class)
                : Optional.empty();
    }
}
