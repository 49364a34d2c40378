package dev.flotilla.cli;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.NestedExceptionUtils;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** What the commands that run until they are stopped have in common. */
final class Daemon {
    private Daemon() {}

    /** Starts an application with Spring's properties, and returns when it has closed. */
    static int run(CommandSpec command, List<String> properties, Supplier<ConfigurableApplicationContext> start)
            throws InterruptedException {
        properties.stream()
                .filter(property -> !property.startsWith("--"))
                .findFirst()
                .ifPresent(stray -> {
                    throw new ParameterException(
                            command.commandLine(), "'" + stray + "' is not of the form --name=value");
                });
        ConfigurableApplicationContext context;
        try {
            context = start.get();
        } catch (RuntimeException failure) {
            throw new IllegalStateException(
                    NestedExceptionUtils.getMostSpecificCause(failure).getMessage(), failure);
        }
        var closed = new CountDownLatch(1);
        context.addApplicationListener(event -> {
            if (event instanceof ContextClosedEvent) {
                closed.countDown();
            }
        });
        closed.await();
        return 0;
    }
}
