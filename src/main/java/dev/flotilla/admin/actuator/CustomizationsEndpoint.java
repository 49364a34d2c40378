package dev.flotilla.admin.actuator;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.cache.Store;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.stereotype.Component;

/** {@code /actuator/customizations}: which source answers each operation for each kind, and how that has gone. */
@Component
@Endpoint(id = "customizations")
final class CustomizationsEndpoint {
    record Report(boolean synced, List<Answerer> operations) {}

    private final Interpreters interpreters;
    private final Store<Customization> customizations;

    /** By identity, so that an edit is compiled at once. They expire, since the Lua process may have been at fault. */
    private final LoadingCache<Customization, Answerer.Compiled> compiled;

    CustomizationsEndpoint(Interpreters interpreters, Store<Customization> customizations, InstantSource clock) {
        this.interpreters = interpreters;
        this.customizations = customizations;
        compiled = Caffeine.newBuilder()
                .weakKeys()
                .expireAfterWrite(Duration.ofMinutes(10))
                .executor(Runnable::run)
                .build(customization -> new Answerer.Compiled(
                        customization, interpreters.compileErrors(customization), Timestamps.now(clock)));
    }

    @ReadOperation
    Report customizations() {
        return new Report(
                interpreters.synced(),
                Answerer.all(
                        interpreters.usage(),
                        customizations.cached().stream().map(compiled::get).toList()));
    }
}
