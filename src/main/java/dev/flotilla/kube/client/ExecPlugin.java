package dev.flotilla.kube.client;

import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs a kubeconfig's credential plugin. What it writes to standard error is the user's to see, as under kubectl. */
final class ExecPlugin {
    private static final String CLUSTER_EXTENSION = "client.authentication.k8s.io/exec";
    private static final List<String> VERSIONS =
            List.of("client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1");

    /** Long enough to sign in through a browser. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private static final int LONGEST_ANSWER = 1 << 20;

    /** An ExecCredential's status. */
    record Answer(
            String token,
            String clientCertificateData,
            String clientKeyData,
            @Nullable Instant expirationTimestamp) {
        RenewedToken.Issued issued() {
            return new RenewedToken.Issued(
                    RenewedToken.checked("exec: status.token", token),
                    Objects.requireNonNullElse(expirationTimestamp, Instant.MAX));
        }

        @Override
        public String toString() {
            return "credentials";
        }
    }

    private final ExecConfig exec;
    private final ProcessBuilder command;

    /** @param authority the cluster's, in base64; empty if it names none */
    ExecPlugin(ExecConfig exec, Path kubeconfig, Cluster cluster, String authority) {
        this.exec = exec;
        if (Utils.isNullOrEmpty(exec.getCommand())) {
            throw new IllegalArgumentException("exec.command is not set");
        }
        if (!VERSIONS.contains(Objects.toString(exec.getApiVersion(), ""))) {
            throw new IllegalArgumentException("exec.apiVersion must be " + String.join(" or ", VERSIONS));
        }
        boolean interactive = !"Never".equals(exec.getInteractiveMode()) && System.console() != null;
        if (!interactive && "Always".equals(exec.getInteractiveMode())) {
            throw new IllegalArgumentException("exec.interactiveMode is Always, and there is no terminal");
        }
        var words = new ArrayList<String>();
        words.add(
                exec.getCommand().contains(File.separator)
                        ? kubeconfig.resolveSibling(exec.getCommand()).toString()
                        : exec.getCommand());
        words.addAll(Objects.requireNonNullElse(exec.getArgs(), List.of()));
        command = new ProcessBuilder(words)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .redirectInput(interactive ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
        if (exec.getEnv() != null) {
            exec.getEnv()
                    .forEach(variable ->
                            command.environment().put(variable.getName(), Objects.toString(variable.getValue(), "")));
        }
        command.environment().put("KUBERNETES_EXEC_INFO", Json.text(question(interactive, cluster, authority)));
    }

    private ObjectNode question(boolean interactive, Cluster cluster, String authority) {
        ObjectNode question =
                Json.object().put("apiVersion", exec.getApiVersion()).put("kind", "ExecCredential");
        ObjectNode spec = question.putObject("spec").put("interactive", interactive);
        if (Boolean.TRUE.equals(exec.getProvideClusterInfo())) {
            ObjectNode described = Json.tree(cluster);
            for (JsonNode extension : described.path("extensions")) {
                if (extension.path("name").asString("").equals(CLUSTER_EXTENSION)) {
                    described.set("config", extension.get("extension"));
                }
            }
            described.remove(List.of("extensions", "certificate-authority"));
            spec.set(
                    "cluster",
                    described
                            .put("certificate-authority-data", authority.isEmpty() ? null : authority)
                            .removeNulls());
        }
        return question;
    }

    /** @throws IllegalArgumentException which never quotes the answer */
    Answer run() {
        String output = output();
        try {
            JsonNode credential = Json.MAPPER.readTree(output);
            if (!credential.path("apiVersion").asString("").equals(exec.getApiVersion())
                    || !credential.path("status").isObject()) {
                throw failure("printed no ExecCredential of " + exec.getApiVersion());
            }
            Answer answer = Json.read(credential.path("status"), Answer.class);
            if (answer.token().isEmpty() && answer.clientCertificateData().isEmpty()) {
                throw failure("gave neither a token nor a certificate");
            }
            return answer;
        } catch (JacksonException malformed) {
            throw failure("printed no valid ExecCredential");
        }
    }

    private String output() {
        Process process;
        try {
            process = command.start();
        } catch (IOException missing) {
            throw failure("cannot be started"
                    + (Utils.isNullOrEmpty(exec.getInstallHint()) ? "" : ". " + exec.getInstallHint()));
        }
        try {
            process.getOutputStream().close();
            String output = CompletableFuture.supplyAsync(() -> readAll(process))
                    .thenCombine(process.onExit(), (printed, ended) -> printed)
                    .get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            if (process.exitValue() != 0) {
                throw failure("ended with status " + process.exitValue());
            }
            return output;
        } catch (TimeoutException slow) {
            throw failure("gave no answer within " + PATIENCE.toMinutes() + " minutes");
        } catch (IOException | ExecutionException broken) {
            throw failure("gave an answer that cannot be read");
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw failure("was interrupted");
        } finally {
            process.destroyForcibly();
        }
    }

    private static String readAll(Process process) {
        try (InputStream printed = process.getInputStream()) {
            return new String(printed.readNBytes(LONGEST_ANSWER), StandardCharsets.UTF_8);
        } catch (IOException broken) {
            throw new UncheckedIOException(broken);
        }
    }

    private IllegalArgumentException failure(String what) {
        return new IllegalArgumentException("exec.command " + exec.getCommand() + " " + what);
    }
}
