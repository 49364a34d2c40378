package dev.flotilla.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.StandardEnvironment;

class ListeningTest {
    @ParameterizedTest
    @CsvSource({
        "server.port=8080, server.address, 127.0.0.1",
        "server.address=192.0.2.1, server.address, 192.0.2.1",
        "server.ssl.certificate=tls.crt, server.address, ",
        "server.ssl.enabled=false, server.address, 127.0.0.1",
        "management.server.port=9090, management.server.address, 127.0.0.1"
    })
    void plainTextStaysOnLoopbackUnlessAnAddressIsGiven(String given, String property, String address) {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new SimpleCommandLinePropertySource("--" + given));

        Launcher.keepPlainTextOnLoopback(environment);

        assertThat(environment.getProperty(property)).isEqualTo(address);
    }
}
