package dev.flotilla.matching;

import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.policy.Toleration;
import java.util.List;
import java.util.Optional;

/** Kubernetes' rule for which toleration covers a taint. */
public final class Tolerations {
    private Tolerations() {}

    public static Optional<Toleration> firstMatch(List<Toleration> tolerations, Taint taint) {
        for (Toleration toleration : tolerations) {
            if (tolerates(toleration, taint)) {
                return Optional.of(toleration);
            }
        }
        return Optional.empty();
    }

    private static boolean tolerates(Toleration toleration, Taint taint) {
        if (!(toleration.effect().isEmpty() || toleration.effect().equals(taint.effect()))
                || !(toleration.key().isEmpty() || toleration.key().equals(taint.key()))) {
            return false;
        }
        return switch (toleration.operator()) {
            case "", "Equal" -> toleration.value().equals(taint.value());
            case "Exists" -> true;
            default -> false;
        };
    }
}
