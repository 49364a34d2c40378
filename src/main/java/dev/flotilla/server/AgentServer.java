package dev.flotilla.server;

import dev.flotilla.enrolment.Invitation;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.SelfRegistration;
import dev.flotilla.server.AgentProcessConfiguration.HubKubeconfig;
import dev.flotilla.server.AgentProcessConfiguration.MemberKubeconfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.security.autoconfigure.SecurityAutoConfiguration;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.ManagementWebSecurityAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.SecurityFilterAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.ServletWebSecurityAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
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
        return launch(registration, member, springArguments, controllers -> {
            var kubeconfig = new HubKubeconfig(Transport.configOf(hub));
            controllers.registerBean(HubKubeconfig.class, () -> kubeconfig);
        });
    }

    /** The same for an invited agent, whose Cluster the hub has described already. */
    public static ConfigurableApplicationContext start(
            Invitation invitation, @Nullable Path member, List<String> springArguments) {
        var registration = new SelfRegistration(invitation.cluster(), "", "", List.of(), Map.of());
        return launch(registration, member, springArguments, controllers -> {
            controllers.registerBean(Invitation.class, () -> invitation);
            controllers.register(InvitedAgentConfiguration.class);
        });
    }

    private static ConfigurableApplicationContext launch(
            SelfRegistration registration,
            @Nullable Path member,
            List<String> springArguments,
            Consumer<AnnotationConfigApplicationContext> hub) {
        // The jar's static files are the dashboard, which an agent has no routes for.
        List<String> arguments = Stream.concat(
                        springArguments.stream(), Stream.of("--spring.web.resources.static-locations=classpath:/none/"))
                .toList();
        return Launcher.start(AgentServer.class, arguments, controllers -> {
            hub.accept(controllers);
            var kubeconfig = new MemberKubeconfig(Transport.configOf(member));
            controllers.registerBean(MemberKubeconfig.class, () -> kubeconfig);
            controllers.registerBean(SelfRegistration.class, () -> registration);
            controllers.register(AgentProcessConfiguration.class);
        });
    }
}
