package dev.flotilla.member;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Polling, for commands that run once and have no informers. */
final class RegistrationWait {
    private static final Duration INTERVAL = Duration.ofMillis(200);

    private RegistrationWait() {}

    /** The first answer, or none if the time runs out. It asks at least once. */
    static <T> Optional<T> forAnswer(Duration patience, Supplier<Optional<T>> question) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        Optional<T> answer = question.get();
        while (answer.isEmpty() && System.nanoTime() - deadline < 0) {
            Thread.sleep(INTERVAL.toMillis());
            answer = question.get();
        }
        return answer;
    }

    static boolean until(Duration patience, BooleanSupplier condition) throws InterruptedException {
        return forAnswer(patience, () -> Optional.of(condition.getAsBoolean()).filter(holds -> holds))
                .isPresent();
    }
}
