package dev.flotilla.api.json;

import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.Map;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Limits what the aliases and merge keys of one YAML text repeat, over all its documents, without expanding any. */
final class AliasBudget {
    private static final int MOST_VALUES = 200_000;
    private static final int MOST_MEBIBYTES = 4;

    /** What a node comes to once its aliases are expanded. */
    private record Extent(long values, long bytes, int depth) {
        Extent holding(Extent child) {
            return new Extent(values + child.values, bytes + child.bytes, Math.max(depth, child.depth + 1));
        }
    }

    private long repeatedValues;
    private long repeatedBytes;

    /** @throws YAMLException naming the limit that the document passes */
    void charge(Node document) {
        measure(document, new IdentityHashMap<>());
    }

    private Extent measure(Node node, Map<Node, Extent> anchored) {
        if (node.isTwoStepsConstruction()) {
            throw new YAMLException("an alias refers to a value that contains it");
        }
        Extent known = anchored.get(node);
        if (known != null) {
            repeat(known);
            return known;
        }
        var extent = new Extent(1, 0, 0);
        if (node instanceof ScalarNode scalar) {
            extent = new Extent(1, scalar.getValue().getBytes(StandardCharsets.UTF_8).length, 0);
        } else if (node instanceof SequenceNode sequence) {
            for (Node item : sequence.getValue()) {
                extent = extent.holding(measure(item, anchored));
            }
        } else if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                extent = extent.holding(measure(entry.getKeyNode(), anchored))
                        .holding(measure(entry.getValueNode(), anchored));
            }
        }
        if (extent.depth() > Json.DEEPEST_NESTING) {
            throw new KubernetesYaml.LimitException(
                    "aliases nest it more than " + Json.DEEPEST_NESTING + " levels deep");
        }
        if (node.getAnchor() != null) {
            anchored.put(node, extent);
        }
        return extent;
    }

    private void repeat(Extent extent) {
        repeatedValues += extent.values();
        repeatedBytes += extent.bytes();
        if (repeatedValues > MOST_VALUES) {
            throw new KubernetesYaml.LimitException("aliases repeat more than " + MOST_VALUES + " values");
        }
        if (repeatedBytes > MOST_MEBIBYTES << 20) {
            throw new KubernetesYaml.LimitException("aliases repeat more than " + MOST_MEBIBYTES + " MiB");
        }
    }
}
