package dev.flotilla.cli;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.enrolment.CredentialStore;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.member.HubCredentials;
import dev.flotilla.member.Leftovers;
import dev.flotilla.member.RegistrationRemoval;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "unjoin",
        description =
                "Drain a member cluster, remove it and revoke its account. What cannot be moved is left running. Safe to run again.")
final class UnjoinCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "NAME", description = "The member's name on the hub.")
    private String name;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub's kubeconfig. Default: KUBECONFIG.")
    private @Nullable Path kubeconfig;

    @Option(
            names = "--cluster-kubeconfig",
            paramLabel = "FILE",
            description =
                    "An administrator's kubeconfig for the member, for when the hub's own token does not reach it.")
    private @Nullable Path clusterKubeconfig;

    @Option(
            names = "--wait",
            defaultValue = "60s",
            converter = Patience.class,
            paramLabel = "DURATION",
            description = "How long the removal may take. Default: ${DEFAULT-VALUE}.")
    private Duration patience;

    @Option(names = "--force", description = "Once the wait is over, give up on the objects that the member still has.")
    private boolean force;

    @Override
    public Integer call() throws InterruptedException {
        try (var transport = new Transport();
                ApiServer hub = transport.connect(kubeconfig)) {
            var removal = new RegistrationRemoval(hub, name);
            boolean pulled = removal.isPulled();
            PrintWriter out = spec.commandLine().getOut();
            try (ApiServer member = connectToMember(transport, hub, pulled)) {
                out.println(
                        switch (removal.unjoin(patience, force, clusterKubeconfig == null ? null : member)) {
                            case REMOVED -> "Removed " + name + ".";
                            case FORCED ->
                                "Removed " + name + " by force. Objects that were delivered to it may still be there.";
                            case NOT_REGISTERED -> "The hub has no cluster named " + name + ".";
                        });
                if (member != null) {
                    LeftoversCommand.print(Map.of(name, new Leftovers(hub, name, member).list()), out);
                    out.println(
                            revoke(removal, member)
                                    ? "The member no longer has an account for it."
                                    : "Its account was not made by `flotilla join`, and stays.");
                }
            }
            if (pulled) {
                out.println("Uninstall its agent.");
            }
        }
        return 0;
    }

    private boolean revoke(RegistrationRemoval removal, ApiServer member) {
        if (clusterKubeconfig == null) {
            return removal.revokeItself(member);
        }
        removal.revoke(member);
        new CredentialStore(member, name).delete();
        return true;
    }

    /** A pull member's address and token, if the hub has any, are its agent's word, and are not used. */
    private @Nullable ApiServer connectToMember(Transport transport, ApiServer hub, boolean pulled) {
        if (clusterKubeconfig != null) {
            return transport.connect(clusterKubeconfig);
        }
        return pulled ? null : asTheHub(transport, hub);
    }

    private @Nullable ApiServer asTheHub(Transport transport, ApiServer hub) {
        try {
            return HubCredentials.connect(transport, hub, name);
        } catch (IllegalArgumentException | ApiException unusable) {
            spec.commandLine()
                    .getErr()
                    .println(Table.plain("warning: the account in the member cannot be revoked from here: "
                            + unusable.getMessage()));
            return null;
        }
    }

    static final class Patience implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            try {
                return DurationStyle.detectAndParse(text, ChronoUnit.SECONDS);
            } catch (IllegalArgumentException malformed) {
                throw new TypeConversionException("'" + text + "' is not a duration such as 90s or 5m");
            }
        }
    }
}
