package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeRoomTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the emptiest node comes first     | {}                                                                       | member3-node2
            a selector narrows the choice     | {"nodeSelector": {"kubernetes.io/hostname": "member3-node1"}}            | member3-node1
            a selector may match nothing      | {"nodeSelector": {"disk": "ssd"}}                                        |
            a pod may fill a node             | {"containers": [{"resources": {"requests": {"cpu": "8000m"}}}]}          | member3-node2
            a larger pod fits nowhere         | {"containers": [{"resources": {"requests": {"memory": "33Gi"}}}]}        |
            nor one that needs what none has  | {"containers": [{"resources": {"requests": {"example.com/gpu": "1"}}}]}  |
            """)
    void choosesANode(String rule, String spec, String expected) {
        var room = new NodeRoom(SandboxMember.ALL.get(2).nodeObjects());
        room.take("member3-node1", Json.object());

        assertThat(room.choose(Json.object().set("spec", Json.parse(spec)))).isEqualTo(Optional.ofNullable(expected));
    }
}
