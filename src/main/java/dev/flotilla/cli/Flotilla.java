package dev.flotilla.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point. Only the command that is asked for gets loaded, which keeps the offline ones quick. */
@Command(
        name = "flotilla",
        description = "A Kubernetes multicluster control plane on Karmada's API.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Flotilla.Version.class)
public final class Flotilla {
    private static final Map<String, Supplier<Object>> COMMANDS = commands();

    private Flotilla() {}

    private static Map<String, Supplier<Object>> commands() {
        var commands = new LinkedHashMap<String, Supplier<Object>>();
        commands.put("serve", () -> new ServeCommand());
        commands.put("agent", () -> new AgentCommand());
        commands.put("interpret", () -> new InterpretCommand());
        commands.put("sandbox", () -> new SandboxCommand());
        commands.put("join", () -> new JoinCommand());
        commands.put("invite", () -> new InviteCommand());
        commands.put("unjoin", () -> new UnjoinCommand());
        commands.put("leftovers", () -> new LeftoversCommand());
        commands.put("deletions", () -> new DeletionsCommand());
        commands.put("recovery", () -> new RecoveryCommand());
        commands.put("migrate", () -> new MigrateCommand());
        commands.put("plan", () -> new PlanCommand());
        commands.put("explain", () -> new ExplainCommand());
        commands.put("rollout", () -> new RolloutCommand());
        commands.put("bench", () -> new BenchCommand());
        commands.put("reschedule", () -> new ActionCommand.Reschedule());
        commands.put("cordon", () -> new ActionCommand.Cordon());
        commands.put("uncordon", () -> new ActionCommand.Uncordon());
        commands.put("drain", () -> new ActionCommand.Drain());
        commands.put("completion", () -> new picocli.AutoComplete.GenerateCompletion());
        return commands;
    }

    public static void main(String[] arguments) {
        System.exit(commandLine(arguments).execute(arguments));
    }

    /** The parser for these arguments; tests redirect its output before they execute it. */
    public static CommandLine commandLine(String... arguments) {
        var commandLine = new CommandLine(new Flotilla());
        String asked = arguments.length == 0 ? "" : arguments[0];
        boolean all = !COMMANDS.containsKey(asked) || asked.equals("completion");
        COMMANDS.forEach((name, command) -> {
            if (all || name.equals(asked)) {
                commandLine.addSubcommand(name, command.get());
            }
        });
        return commandLine
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, failed, parsed) -> {
                    failed.getErr()
                            .println("error: " + Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
                    return CommandLine.ExitCode.SOFTWARE;
                });
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "flotilla "
                        + Objects.requireNonNullElse(
                                Flotilla.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
