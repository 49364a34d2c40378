package dev.flotilla.server;

import dev.flotilla.kube.runtime.Dispatcher;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.web.server.Ssl;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;

/**
 * Starts a process. Its controllers are beans of a parent context, which starts first: after a restart, the first lists
 * and deliveries then have the processors to themselves. The web application follows in its child.
 */
final class Launcher {
    private Launcher() {}

    /**
     * Returns once the web server is up, which waits only briefly for the hub.
     *
     * @param process registers the controllers' configuration, and what it needs beside the properties
     */
    static ConfigurableApplicationContext start(
            Class<?> web, List<String> springArguments, Consumer<AnnotationConfigApplicationContext> process) {
        // It warms up libraries that we never use, on a core that the first lists need.
        System.setProperty("spring.backgroundpreinitializer.ignore", "true");
        var application = new SpringApplication(web, Readiness.class);
        application.setBannerMode(Banner.Mode.OFF);
        application.setMainApplicationClass(web);
        var meters = new CompositeMeterRegistry();
        var controllers = new AnnotationConfigApplicationContext();
        application.addInitializers(context -> {
            keepPlainTextOnLoopback(context.getEnvironment());
            FlotillaProperties properties = bind(context.getEnvironment());
            controllers.registerBean(FlotillaProperties.class, () -> properties);
            // Not as a bean, which Boot would take for the application's own registry.
            controllers.getBeanFactory().registerResolvableDependency(MeterRegistry.class, meters);
            process.accept(controllers);
            controllers.refresh();
            controllers.getBean(Supervisor.class).start();
            context.setParent(controllers);
            context.addApplicationListener((ApplicationListener<ContextClosedEvent>) closed -> controllers.close());
        });
        try {
            ConfigurableApplicationContext context = application.run(springArguments.toArray(String[]::new));
            meters.add(context.getBean(MeterRegistry.class));
            return context;
        } catch (RuntimeException failure) {
            controllers.close();
            throw failure;
        }
    }

    /** Callers send their hub tokens. An address that is given still goes first. */
    static void keepPlainTextOnLoopback(ConfigurableEnvironment environment) {
        Binder binder = Binder.get(environment);
        Ssl tls = binder.bind("server.ssl", Ssl.class).orElse(null);
        var defaults = new HashMap<String, Object>();
        if (!Ssl.isEnabled(tls)) {
            defaults.put("server.address", "127.0.0.1");
        }
        if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT
                && !Ssl.isEnabled(
                        binder.bind("management.server.ssl", Ssl.class).orElse(tls))) {
            defaults.put("management.server.address", environment.getProperty("server.address", "127.0.0.1"));
        }
        environment.getPropertySources().addLast(new MapPropertySource("loopback", defaults));
    }

    private static FlotillaProperties bind(Environment environment) {
        var refusingUnknown = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        return Binder.get(environment).bindOrCreate("flotilla", Bindable.of(FlotillaProperties.class), refusingUnknown);
    }

    @Configuration(proxyBeanMethods = false)
    static final class Readiness {
        /** Part of the readiness group. */
        @Bean
        HealthIndicator hubHealthIndicator(Supervisor supervisor, Dispatcher dispatcher) {
            return () -> supervisor
                    .unreadyBecause()
                    .map(why -> Health.down().withDetail("reason", why))
                    .orElseGet(() -> Health.up().withDetail("leading", dispatcher.leading()))
                    .build();
        }
    }
}
