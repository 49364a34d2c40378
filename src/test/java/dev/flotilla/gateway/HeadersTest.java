package dev.flotilla.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.MultiMap;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "Authorization",
                "Impersonate-User",
                "impersonate-extra-scopes",
                "X-Remote-Group",
                "Forwarded",
                "X-Forwarded-For",
                "X-Real-IP",
                "Audit-ID",
                "Proxy-Authorization",
                "Connection",
                "Host"
            })
    void aCallersWordOnWhoItIsNeverPasses(String name) {
        assertThat(Headers.passed(header(name, "forged").add("Accept", "text/plain"), "")
                        .names())
                .containsExactly("Accept");
    }

    @Test
    void aWebSocketsTokenCountsAndDoesNotPass() {
        MultiMap given =
                header("Sec-WebSocket-Protocol", "base64url.bearer.authorization.k8s.io.c2VjcmV0, v5.channel.k8s.io");
        assertThat(Headers.tokenIn(given)).contains("secret");
        assertThat(Headers.passed(given, "").getAll("Sec-WebSocket-Protocol")).containsExactly("v5.channel.k8s.io");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " admin", "admin ", "admin\r\nImpersonate-Group: system:masters"})
    void aNameThatWouldArriveAsAnotherIsRefused(String name) {
        assertThatThrownBy(() -> Headers.impersonating(header("Accept", "*/*"), name, List.of()))
                .isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> Headers.impersonating(header("Accept", "*/*"), "ann", List.of(name)))
                .isInstanceOf(Refusal.class);
    }

    @Test
    void aNameIsSentAsUtf8() {
        String sent =
                Headers.impersonating(header("Accept", "*/*"), "zoë", List.of()).get("Impersonate-User");
        assertThat(sent.getBytes(StandardCharsets.ISO_8859_1)).isEqualTo("zoë".getBytes(StandardCharsets.UTF_8));
    }

    private static MultiMap header(String name, String value) {
        return MultiMap.caseInsensitiveMultiMap().add(name, value);
    }
}
