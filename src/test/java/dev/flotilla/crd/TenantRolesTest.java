package dev.flotilla.crd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.ResourceType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class TenantRolesTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            propagationpolicies        | karmada-view karmada-edit
            overridepolicies           | karmada-view karmada-edit
            cronfederatedhpas          | karmada-view karmada-edit
            resourcebindings           | karmada-view
            federatedresourcequotas    | ''
            works                      | ''
            clusters                   | ''
            clusterpropagationpolicies | ''
            """)
    void aKindIsInTheRolesThatMayHaveIt(String plural, String roles) {
        assertThat(naming(plural, Definitions.tenantRoles())).isEqualTo(roles);
    }

    @Test
    void aNewNamespacedKindIsCovered() {
        ResourceType added = ResourceType.namespaced("flotilla.dev/v1alpha1", "Novelty", "novelties");
        assertThat(naming("novelties", TenantRoles.of(List.of(added)))).isEqualTo("karmada-view karmada-edit");
    }

    private static String naming(String plural, List<ObjectNode> roles) {
        return String.join(
                " ",
                roles.stream()
                        .filter(role -> role.findValues("resources").stream()
                                .flatMap(JsonNode::valueStream)
                                .anyMatch(resource -> resource.asString().equals(plural)))
                        .map(role -> role.at("/metadata/name").asString())
                        .toList());
    }
}
