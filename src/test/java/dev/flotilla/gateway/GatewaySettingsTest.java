package dev.flotilla.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class GatewaySettingsTest {
    @Test
    void itIsOffUnlessAllThreeAreSet() {
        assertThat(new GatewaySettings(null, null, null, null).enabled()).isFalse();
        assertThat(new GatewaySettings(8443, null, "tls.crt", "tls.key").enabled())
                .isTrue();
        assertThatThrownBy(() -> new GatewaySettings(8443, null, "tls.crt", null))
                .hasMessageContaining("must be set together");
    }
}
