package dev.flotilla.gateway.grant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.testing.Samples;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrantTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the right itself          | cluster.karmada.io | clusters/proxy | get   |      | true
        for this name             | cluster.karmada.io | clusters/proxy | patch | east | true
        for another name          | cluster.karmada.io | clusters/proxy | get   | west | false
        everything                | *                  | *              | *     |      | true
        every proxy               | *                  | */proxy        | get   |      | true
        Clusters alone            | cluster.karmada.io | clusters       | *     |      | false
        another group             | apps               | *              | *     |      | false
        a verb that nobody needs  | *                  | *              | list  |      | false
        """)
    void aRoleOpensAProxy(String rule, String group, String resource, String verb, String name, boolean opens) {
        var given = new Role.Rule(
                List.of(verb),
                List.of(group),
                List.of(resource),
                Stream.ofNullable(name).toList());
        assertThat(new Role(Meta.named(Key.clusterScoped("role")), List.of(given)).opensProxyOf("east"))
                .isEqualTo(opens);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        nobody gets no rule                  | []                                                 | ''
        a user                               | [{kind: User, name: b}, {kind: User, name: a}]     | users[a, b]
        a group alone allows no user         | [{kind: Group, name: sre}]                         | groups[sre]
        a service account                    | [{kind: ServiceAccount, namespace: ci, name: bot}] | serviceaccounts[bot]
        one that is written as a user        | [{kind: User, name: "system:serviceaccount:a:b"}]  | serviceaccounts[b]
        """)
    void theRoleNamesTheHolders(String rule, String subjects, String expected) {
        Holders holders = Holders.of(
                Samples.read(RoleBinding.class, "subjects: %s", subjects).subjects());
        assertThat(holders.impersonation().stream()
                        .map(each -> each.resources().get(0) + each.resourceNames())
                        .collect(Collectors.joining()))
                .isEqualTo(expected);
    }

    @Test
    void aVisitCountsUntilItRunsOutOrItsGroupLosesTheRight() {
        var visit = new Visit("ann", List.of("sre"), Samples.NOW.plus(Visit.LIFE));
        Meta work = Meta.named(new Key("a", "b"))
                .withAnnotation(visit.key(), visit.text())
                .withAnnotation("flotilla.dev/visit-odd", "{}");
        assertThat(new Holders(Set.of(), Set.of("sre")).vouchedFor(Visit.on(work, Samples.NOW)))
                .containsExactly(visit);
        assertThat(new Holders(Set.of(), Set.of("dev")).vouchedFor(Visit.on(work, Samples.NOW)))
                .isEmpty();
        assertThat(Visit.on(work, visit.until())).isEmpty();
        assertThat(Visit.keeping(List.of(), work.withAnnotation("other", "stays"))
                        .annotations())
                .containsOnlyKeys("other");
    }

    @ParameterizedTest
    @CsvSource({"29, true", "31, false"})
    void aVisitIsNotedAgainAfterHalfItsLife(int minutes, boolean covered) {
        var earlier = new Visit("ann", List.of("sre"), Samples.NOW);
        assertThat(new Visit("ann", List.of("sre"), Samples.NOW.plus(Duration.ofMinutes(minutes))).isCoveredBy(earlier))
                .isEqualTo(covered);
    }
}
