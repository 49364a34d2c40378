package dev.flotilla.admin.actuator;

import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.Source;
import dev.flotilla.interpreter.Usage;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.stereotype.Component;

/** {@code /actuator/customizations}: which source answers each operation for each kind, and how that has gone. */
@Component
@Endpoint(id = "customizations")
final class CustomizationsEndpoint {
    record Report(boolean synced, List<Answerer> operations) {}

    record Answerer(
            String apiVersion,
            String kind,
            String operation,
            Source.Origin source,
            String name,
            long calls,
            long errors,
            String lastError) {
        static Answerer of(Usage usage) {
            return new Answerer(
                    usage.kind().apiVersion(),
                    usage.kind().kind(),
                    usage.operation().wireName(),
                    usage.source().origin(),
                    usage.source().name(),
                    usage.calls(),
                    usage.errors(),
                    usage.lastError());
        }
    }

    private final Interpreters interpreters;

    CustomizationsEndpoint(Interpreters interpreters) {
        this.interpreters = interpreters;
    }

    @ReadOperation
    Report customizations() {
        return new Report(
                interpreters.synced(),
                interpreters.usage().stream().map(Answerer::of).toList());
    }
}
