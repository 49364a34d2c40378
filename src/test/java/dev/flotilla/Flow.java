package dev.flotilla;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.api.work.TargetCluster;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Objects written as flow-style YAML, so that a test shows only what matters to it. */
public final class Flow {
    private Flow() {}

    public static ObjectNode tree(String yaml) {
        return (ObjectNode) KubernetesYaml.read(yaml);
    }

    public static <T> T read(Class<T> type, String yaml) {
        return Json.read(tree(yaml), type);
    }

    /** Reads "east=2 west=1". */
    public static List<TargetCluster> targets(String text) {
        return text == null || text.isBlank()
                ? List.of()
                : Stream.of(text.strip().split(" +"))
                        .map(each -> new TargetCluster(
                                each.substring(0, each.indexOf('=')),
                                Integer.parseInt(each.substring(each.indexOf('=') + 1))))
                        .toList();
    }
}
