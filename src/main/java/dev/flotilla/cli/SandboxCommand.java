package dev.flotilla.cli;

import dev.flotilla.member.SelfRegistration;
import dev.flotilla.sandbox.Sandbox;
import dev.flotilla.sandbox.SandboxMember;
import dev.flotilla.server.AgentServer;
import dev.flotilla.server.FlotillaServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

@Command(
        name = "sandbox",
        description = {
            "Run a hub, three members with simulated nodes and the control plane on this machine, until Ctrl-C.",
            "Other options of the form --name=value are the control plane's properties."
        })
final class SandboxCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(
            names = "--folder",
            defaultValue = ".sandbox",
            paramLabel = "FOLDER",
            description = "Where kubeconfigs, data and logs go. Default: ${DEFAULT-VALUE}.")
    private Path folder;

    @Option(
            names = "--pull",
            split = ",",
            paramLabel = "MEMBER",
            description = "Members to run in pull mode, each with an agent.")
    private Set<String> pulled = new TreeSet<>();

    @Unmatched
    private List<String> properties = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<String, String> given = givenProperties();
        List<String> members =
                SandboxMember.ALL.stream().map(SandboxMember::name).toList();
        if (!members.containsAll(pulled)) {
            throw new ParameterException(
                    spec.commandLine(), "--pull takes " + String.join(", ", members) + ", not " + pulled);
        }
        var agents = new ArrayList<ConfigurableApplicationContext>();
        PrintWriter out = spec.commandLine().getOut();
        // Until Spring has opened the log file, libraries would write in between the progress lines.
        LoggingSystem.get(getClass().getClassLoader()).beforeInitialize();
        try (Sandbox sandbox = Sandbox.start(folder, out::println)) {
            out.println("Starting the control plane");
            sandbox.gatewayProperties().forEach(given::putIfAbsent);
            try (ConfigurableApplicationContext server =
                    FlotillaServer.start(sandbox.kubeconfig(Sandbox.HUB), springArguments(sandbox.logs(), given))) {
                String port = server.getEnvironment().getRequiredProperty("local.server.port");
                sandbox.joinMembers(pulled, member -> agents.add(startAgent(sandbox, member, given)));
                out.println(sandbox.guide("http://" + Sandbox.LOOPBACK + ":" + port));
                sandbox.supervise();
            } finally {
                agents.forEach(ConfigurableApplicationContext::close);
            }
        }
        return 0;
    }

    /** It shares the control plane's properties, but not its port. */
    private static ConfigurableApplicationContext startAgent(
            Sandbox sandbox, SelfRegistration member, Map<String, String> given) {
        var own = new HashMap<>(given);
        own.keySet().removeIf(property -> property.startsWith("server.") || property.startsWith("management."));
        return AgentServer.start(
                member,
                sandbox.kubeconfig(Sandbox.HUB),
                sandbox.kubeconfig(member.name()),
                springArguments(sandbox.logs(), own));
    }

    private Map<String, String> givenProperties() {
        var given = new LinkedHashMap<String, String>();
        for (String argument : properties) {
            String[] parts = argument.split("=", 2);
            if (!argument.startsWith("--") || parts.length < 2 || parts[0].equals("--kubeconfig")) {
                throw new ParameterException(spec.commandLine(), "Unknown option: '" + parts[0] + "'");
            }
            given.put(parts[0].substring(2), parts[1]);
        }
        return given;
    }

    /** Merged by name, since Spring would join the values of a repeated argument with commas. */
    private static List<String> springArguments(Path logs, Map<String, String> given) {
        var merged = new TreeMap<>(Map.of(
                "server.address", Sandbox.LOOPBACK,
                "server.port", "0",
                "logging.file.name", logs.resolve("flotilla.log").toString(),
                "logging.threshold.console", "OFF",
                "flotilla.initial-deletion-budget", "true",
                "flotilla.leader-election.enabled", "false"));
        merged.putAll(given);
        return merged.entrySet().stream()
                .map(property -> "--" + property.getKey() + "=" + property.getValue())
                .toList();
    }
}
