package dev.flotilla.enrolment;

import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.TestFleet;
import java.time.Duration;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** The commands and waits that the tests of enrolment share. */
final class Invited {
    private Invited() {}

    static Outcome run(String command, String name, String... options) {
        Stream<String> arguments =
                Stream.of(command, name, "--kubeconfig=" + TestFleet.shared().kubeconfig(TestFleet.HUB));
        return Outcome.ofFlotilla(Stream.concat(arguments, Stream.of(options)).toArray(String[]::new));
    }

    static Invitation invite(String name, String... options) {
        String[] all = Stream.concat(Stream.of("--output=invitation"), Stream.of(options))
                .toArray(String[]::new);
        return Invitation.decode(run("invite", name, all)
                .success()
                .lines()
                .reduce((earlier, later) -> later)
                .orElseThrow());
    }

    static void remove(String name) {
        run("unjoin", name, "--wait=0", "--force").success();
    }

    static ApiServer withItsToken(Transport transport, Invitation invitation) {
        return transport.connect(invitation.hub().toConfig(invitation::token));
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(90)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(100));
    }

    /** "allowed", or the refusal. */
    static String answer(Runnable request) {
        try {
            request.run();
            return "allowed";
        } catch (ApiException refusal) {
            return refusal.getMessage();
        }
    }
}
