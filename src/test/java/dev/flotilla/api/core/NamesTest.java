package dev.flotilla.api.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamesTest {
    private static final ObjectId NGINX = new ObjectId("apps/v1", "Deployment", "default", "nginx");

    @Test
    void usualNamesAreKarmadas() {
        assertThat(Names.binding(NGINX, name -> false)).isEqualTo("nginx-deployment");
        assertThat(Names.work(NGINX, name -> false)).isEqualTo("nginx-687f7fb96f");
    }

    @Test
    void aTakenNameGetsAHashOfTheFullIdentity() {
        var twin = new ObjectId("other.example/v1", "Deployment", "default", "nginx");
        assertThat(Names.binding(twin, name -> true))
                .startsWith("nginx-deployment-")
                .isNotEqualTo(Names.binding(NGINX, name -> true));
    }

    @Test
    void longAndOddNamesBecomeValidAndStayApart() {
        List<String> names = Stream.of("c".repeat(252) + "a", "c".repeat(252) + "b", "_Team admins", "_Team_admins")
                .map(name -> Names.binding(new ObjectId("v1", "Role", "shop", name), taken -> false))
                .toList();
        assertThat(names).doesNotHaveDuplicates().allMatch(name -> name.matches("[a-z0-9][-a-z0-9]{0,251}[a-z0-9]"));
    }
}
