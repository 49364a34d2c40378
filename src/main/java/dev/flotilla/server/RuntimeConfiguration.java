package dev.flotilla.server;

import dev.flotilla.api.core.Names;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.kube.runtime.WorkerThreads;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.InstantSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The real world around the controllers: threads, the clock and the hub. The fault test has its own instead. */
@Configuration(proxyBeanMethods = false)
@Import({Transport.class, WorkerThreads.class, Supervisor.class})
final class RuntimeConfiguration {

    @Bean
    InstantSource clock() {
        return InstantSource.system();
    }

    @Bean(destroyMethod = "")
    ApiServer hub(HubConnection connection, InstantSource clock, MeterRegistry meters) {
        return new GuardedApiServer(connection.server(), Names.HUB, connection, clock, meters);
    }
}
