package dev.flotilla.server;

import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.SelfRegistration;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.security.autoconfigure.SecurityAutoConfiguration;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.ManagementWebSecurityAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.SecurityFilterAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.ServletWebSecurityAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/**
 * The Spring Boot application of a pull member's agent. It serves health and metrics, and asks nobody who they are:
 * they tell of counts alone, and the agent has no right to have a token reviewed.
 */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration(
        exclude = {
            SecurityAutoConfiguration.class,
            ServletWebSecurityAutoConfiguration.class,
            SecurityFilterAutoConfiguration.class,
            ManagementWebSecurityAutoConfiguration.class
        })
public class AgentServer {
    /** Returns once the web server is up. A null kubeconfig is the usual one, or the pod's service account. */
    public static ConfigurableApplicationContext start(
            SelfRegistration registration, Path hub, @Nullable Path member, List<String> springArguments) {
        // The jar's static files are the dashboard, which an agent has no routes for.
        List<String> arguments = Stream.concat(
                        springArguments.stream(), Stream.of("--spring.web.resources.static-locations=classpath:/none/"))
                .toList();
        return Launcher.start(AgentServer.class, arguments, controllers -> {
            var kubeconfigs =
                    new AgentProcessConfiguration.Kubeconfigs(Transport.configOf(hub), Transport.configOf(member));
            controllers.registerBean(AgentProcessConfiguration.Kubeconfigs.class, () -> kubeconfigs);
            controllers.registerBean(SelfRegistration.class, () -> registration);
            controllers.register(AgentProcessConfiguration.class);
        });
    }
}
