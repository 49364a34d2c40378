package dev.flotilla.state;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A workload's state. {@link #of} is the only place where one is decided.
 *
 * @param causes never empty; the first gives the state
 * @param copies one for each cluster that has a copy or is to get one, in name order
 * @param expiry when time alone changes the answer; null if it never does
 */
public record Assessment(
        List<Cause> causes,
        List<CopyState> copies,
        @Nullable Instant expiry) {

    public static Assessment of(Evidence evidence) {
        List<CopyState> copies = Copies.of(evidence);
        var ofCopies = new CopyCauses(evidence, copies);
        var causes = new ArrayList<>(BindingCauses.of(evidence));
        causes.addAll(ofCopies.all());
        causes.sort(Comparator.comparing(Cause::state));
        if (causes.isEmpty()) {
            causes.add(ofCopies.settled());
        }
        // What cannot go on is not under way.
        if (causes.get(0).state().compareTo(State.FAILING) <= 0) {
            causes.removeIf(cause -> cause.state() == State.PROGRESSING);
        }
        return new Assessment(List.copyOf(causes), copies, ofCopies.expiry().orElse(null));
    }

    public State state() {
        return first().state();
    }

    public Cause first() {
        return causes.get(0);
    }

    public Optional<CopyState> copyIn(String cluster) {
        return copies.stream().filter(copy -> copy.cluster().equals(cluster)).findFirst();
    }
}
