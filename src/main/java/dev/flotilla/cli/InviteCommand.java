package dev.flotilla.cli;

import dev.flotilla.api.core.Names;
import dev.flotilla.enrolment.HubAddress;
import dev.flotilla.enrolment.Invitation;
import dev.flotilla.enrolment.Inviter;
import dev.flotilla.enrolment.Inviter.Predecessor;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "invite",
        description = "Register a member cluster in pull mode, and print the command that installs its agent.")
final class InviteCommand implements Callable<Integer> {
    /** Nothing that a shell or Helm would interpret. A digest splits like a tag, and the chart joins it again. */
    private static final Pattern IMAGE = Pattern.compile("(?<repository>\\w[\\w./:@-]*?)(:(?<tag>\\w[\\w.-]*))?");

    enum Output {
        HELM,
        INVITATION
    }

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "NAME", description = "The member's name on the hub.")
    private String name;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The hub's kubeconfig. Default: KUBECONFIG.")
    private @Nullable Path kubeconfig;

    @Mixin
    private DescriptionOptions described = new DescriptionOptions();

    @Option(
            names = "--hub-url",
            paramLabel = "URL",
            description = "The hub's address as the member sees it. Default: the kubeconfig's.")
    private String hubUrl = "";

    @Option(names = "--hub-proxy", paramLabel = "URL", description = "A proxy by which the member reaches the hub.")
    private String hubProxy = "";

    @Option(
            names = "--valid-for",
            defaultValue = "1h",
            converter = UnjoinCommand.Patience.class,
            paramLabel = "DURATION",
            description = "How long the invitation can be accepted. Default: ${DEFAULT-VALUE}.")
    private Duration validity;

    @Option(
            names = "--credential-lifetime",
            defaultValue = "30d",
            converter = UnjoinCommand.Patience.class,
            paramLabel = "DURATION",
            description = "How long each of the agent's tokens lasts. Default: ${DEFAULT-VALUE}.")
    private Duration credentialLifetime;

    @Option(names = "--replace", description = "Revoke the credentials of the agent that the cluster has.")
    private boolean replace;

    @Option(
            names = "--rebuilt",
            description = "Like --replace, and accept a new cluster in place of the old. It is sent all that one had.")
    private boolean rebuilt;

    @Option(names = "--image", paramLabel = "IMAGE", description = "Flotilla's image, where the member can pull it.")
    private String image = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORM",
            description = "helm for the command, or invitation for the bare invitation. Default: helm.")
    private Output output = Output.HELM;

    @Override
    public Integer call() throws IOException {
        Config connection = Transport.configOf(kubeconfig);
        HubAddress address = address(connection);
        String imageValues = imageValues();
        Predecessor unlessRebuilt = replace ? Predecessor.REPLACED : Predecessor.NONE;
        var terms = new Inviter.Terms(validity, credentialLifetime, rebuilt ? Predecessor.REBUILT : unlessRebuilt);
        Invitation invitation;
        try (var transport = new Transport();
                ApiServer hub = transport.connect(connection)) {
            invitation = new Inviter(hub, name, InstantSource.system()).invite(described.description(), address, terms);
        }

        PrintWriter notes = spec.commandLine().getErr();
        if (address.isLoopback()) {
            notes.println("warning: no pod can reach the hub at " + address + "; pass --hub-url");
        }
        notes.println("Invited " + name + ". Use this in the member by " + invitation.end()
                + ", and keep it secret until then:");
        notes.flush();
        spec.commandLine()
                .getOut()
                .println(
                        output == Output.INVITATION
                                ? invitation.encode()
                                : "helm upgrade --install flotilla-agent charts/flotilla-agent --namespace="
                                        + Names.SYSTEM_NAMESPACE + " --create-namespace --reset-then-reuse-values"
                                        + " --set-string=" + imageValues + "invitation=" + invitation.encode());
        return 0;
    }

    private HubAddress address(Config connection) throws IOException {
        if (connection.isTrustCerts()) {
            throw new IllegalArgumentException("the kubeconfig does not verify the hub, so the agent could not either;"
                    + " replace its insecure-skip-tls-verify with a certificate-authority");
        }
        // Only a pod's own account comes with a file in place of the data.
        String authority = connection.getCaCertData() == null && connection.getCaCertFile() != null
                ? Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of(connection.getCaCertFile())))
                : Objects.toString(connection.getCaCertData(), "");
        return hubUrl.isEmpty()
                ? new HubAddress(
                        connection.getMasterUrl(),
                        authority,
                        Objects.toString(connection.getTlsServerName(), ""),
                        hubProxy)
                : new HubAddress(hubUrl, authority, "", hubProxy);
    }

    private String imageValues() {
        if (image.isEmpty()) {
            return "";
        }
        Matcher parts = IMAGE.matcher(image);
        if (!parts.matches()) {
            throw new IllegalArgumentException("--image: '" + image + "' is not the name of an image");
        }
        return "image.repository=" + parts.group("repository") + ",image.tag="
                + Objects.toString(parts.group("tag"), "") + ",";
    }
}
