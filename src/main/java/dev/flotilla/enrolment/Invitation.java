package dev.flotilla.enrolment;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Objects;
import org.springframework.util.FileCopyUtils;
import org.yaml.snakeyaml.reader.UnicodeReader;
import tools.jackson.core.JacksonException;

/**
 * All that an agent needs to enrol. Once the token is spent, the rest still says where the hub is.
 *
 * @param memberUid the UID of the {@code kube-system} namespace of the member that it is for; empty for any member
 * @param credentialLifetime how long each of the agent's own tokens is to last
 */
public record Invitation(
        AgentAccount account,
        HubAddress hub,
        String memberUid,
        String token,
        Instant end,
        Duration credentialLifetime) {

    public Invitation {
        Objects.requireNonNull(account);
        Objects.requireNonNull(hub);
        Objects.requireNonNull(end);
        Objects.requireNonNull(credentialLifetime);
        // An HTTP client would quote a token that cannot go into a header.
        if (!token.matches("\\p{Graph}+") || AgentAccount.named(account.name()).isEmpty()) {
            throw new IllegalArgumentException("an invitation needs an agent's account and a token");
        }
    }

    public static Invitation read(Path file) {
        // It takes the byte order mark, and the UTF-16, with which Windows saves a command's output.
        try (Reader text = new UnicodeReader(Files.newInputStream(file))) {
            return decode(FileCopyUtils.copyToString(text));
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("cannot read the invitation " + file);
        }
    }

    public static Invitation decode(String text) {
        try {
            return Json.MAPPER.readValue(Base64.getUrlDecoder().decode(text.strip()), Invitation.class);
        } catch (IllegalArgumentException | JacksonException malformed) {
            // A parser's message quotes the text, which holds a token.
            throw new IllegalArgumentException(
                    "the invitation is not one that `flotilla invite` printed, or is cut short");
        }
    }

    /** One word, which needs no quoting in a shell or in Helm's {@code --set}. */
    public String encode() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Json.bytes(this));
    }

    public String cluster() {
        return account.cluster();
    }

    @Override
    public String toString() {
        return "the invitation for " + cluster() + " to " + hub;
    }
}
