package dev.flotilla.server;

import dev.flotilla.interpreter.ConfigManager;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.Environment;

/** The Spring Boot application: the control plane, and the admin routes around it. */
@SpringBootApplication(scanBasePackages = "dev.flotilla.admin", proxyBeanMethods = false)
public class FlotillaServer {

    /** Returns once the web server is up, which waits only briefly for the hub. */
    public static ConfigurableApplicationContext start(@Nullable Path kubeconfig, List<String> springArguments) {
        Preloading.start();
        // It warms up libraries that we never use, on a core that the first lists need.
        System.setProperty("spring.backgroundpreinitializer.ignore", "true");
        var application = new SpringApplication(FlotillaServer.class);
        application.setBannerMode(Banner.Mode.OFF);
        application.setMainApplicationClass(FlotillaServer.class);
        var meters = new CompositeMeterRegistry();
        var supervisor = new AtomicReference<Supervisor>();
        // Ahead of every bean, so that after a restart the first lists and deliveries have the processors to
        // themselves.
        application.addInitializers(context -> {
            FlotillaProperties properties = bind(context.getEnvironment());
            var started = new Supervisor(kubeconfig, properties, meters);
            supervisor.set(started);
            started.start();

            var beans = (GenericApplicationContext) context;
            beans.registerBean(FlotillaProperties.class, () -> properties);
            beans.registerBean(Supervisor.class, () -> started);
        });
        try {
            ConfigurableApplicationContext context = application.run(springArguments.toArray(String[]::new));
            meters.add(context.getBean(MeterRegistry.class));
            return context;
        } catch (RuntimeException failure) {
            Optional.ofNullable(supervisor.get()).ifPresent(Supervisor::close);
            throw failure;
        }
    }

    private static FlotillaProperties bind(Environment environment) {
        var refusingUnknown = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        return Binder.get(environment).bindOrCreate("flotilla", Bindable.of(FlotillaProperties.class), refusingUnknown);
    }

    @Bean(destroyMethod = "")
    ControlPlane controlPlane(Supervisor supervisor) {
        return supervisor.controlPlane();
    }

    @Bean
    ConfigManager configManager(ControlPlane controlPlane) {
        return controlPlane.configManager();
    }

    /** Part of the readiness group. */
    @Bean
    HealthIndicator hubHealthIndicator(Supervisor supervisor) {
        return () -> supervisor
                .unreadyBecause()
                .map(why -> Health.down().withDetail("reason", why))
                .orElseGet(() -> Health.up()
                        .withDetail(
                                "leading",
                                supervisor.controlPlane().hub().dispatcher().leading()))
                .build();
    }
}
