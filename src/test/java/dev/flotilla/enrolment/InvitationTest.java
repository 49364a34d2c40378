package dev.flotilla.enrolment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.cluster.AgentAccount;
import dev.flotilla.testing.Samples;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InvitationTest {
    private static final Invitation INVITATION = new Invitation(
            AgentAccount.fresh("edge"),
            new HubAddress("https://hub.example.com", "", "", "http://ann:hunter2@proxy.example.com"),
            "",
            "hunter3",
            Samples.NOW,
            Duration.ofDays(30));

    @Test
    void isOneWordThatComesBackWhole() {
        assertThat(INVITATION.encode()).matches("[\\w-]+");
        assertThat(Invitation.decode(INVITATION.encode() + "\n")).isEqualTo(INVITATION);
        assertThat(INVITATION.toString()).doesNotContain("hunter");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void isReadAsWindowsSavesIt(String encoding, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("edge"), "\uFEFF" + INVITATION.encode() + "\r\n", Charset.forName(encoding));

        assertThat(Invitation.read(file)).isEqualTo(INVITATION);
    }

    @Test
    void aDamagedOneIsRefusedWithoutBeingQuoted() {
        String whole = INVITATION.encode();
        for (String text : List.of("", "e30", "not base64", whole.substring(0, whole.length() - 8))) {
            assertThatThrownBy(() -> Invitation.decode(text))
                    .hasMessage("the invitation is not one that `flotilla invite` printed, or is cut short")
                    .hasNoCause();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"http://hub.example.com", "hub.example.com:443", "https://ann:hunter2@hub.example.com", "a b"})
    void aTokenTravelsOnlyOverTls(String url) {
        assertThatThrownBy(() -> new HubAddress(url, "", "", ""))
                .hasMessageStartingWith("the hub's address")
                .hasMessageNotContaining("hunter2");
    }
}
