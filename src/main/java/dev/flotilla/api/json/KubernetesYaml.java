package dev.flotilla.api.json;

import java.io.Reader;
import java.util.IdentityHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;
import tools.jackson.databind.JsonNode;

/**
 * YAML as Kubernetes' tools read and write it: version 1.1, where {@code 0644} is octal and {@code yes} is true, but
 * with dates and {@code 12:30} left as text. Methods that read throw SnakeYAML's {@code YAMLException}.
 */
public final class KubernetesYaml {
    private static final Pattern INTEGER = Pattern.compile("[-+]?(0b[01_]+|0[0-7_]*|[1-9][0-9_]*|0x[0-9a-fA-F_]+)");
    private static final Pattern FLOAT = Pattern.compile("[-+]?(\\.[0-9]+|[0-9]+(\\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?");

    /** Text that some reader of YAML 1.1 takes for another type, beyond what SnakeYAML's own resolver does. */
    private static final Pattern AMBIGUOUS = Pattern.compile("[yYnN]|" + FLOAT.pattern());

    private static final Resolver STANDARD = new Resolver();

    private KubernetesYaml() {}

    /** The only document of the text. */
    public static JsonNode read(String text) {
        return tree(yaml().load(text));
    }

    /** Hands over each document in turn; an empty one is a null node. */
    public static void readAll(Reader text, Consumer<JsonNode> action) {
        yaml().loadAll(text).forEach(document -> action.accept(tree(document)));
    }

    /** With sorted keys. */
    public static String write(JsonNode tree) {
        return yaml().dump(Json.MAPPER.readValue(Json.canonical(tree), Object.class));
    }

    private static JsonNode tree(@Nullable Object document) {
        return document == null ? Json.MAPPER.nullNode() : Json.MAPPER.valueToTree(document);
    }

    private static Yaml yaml() {
        var loading = new LoaderOptions();
        loading.setCodePointLimit(Integer.MAX_VALUE);
        loading.setAllowDuplicateKeys(false);
        loading.setMaxAliasesForCollections(Integer.MAX_VALUE);
        loading.setNestingDepthLimit(200);
        var dumping = new DumperOptions();
        dumping.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        dumping.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        return new Yaml(new BoundedAliases(loading), new Quoting(dumping), dumping, loading, new Scalars());
    }

    /** Refuses aliases that refer to themselves, or that would blow a few lines up into millions of values. */
    private static final class BoundedAliases extends SafeConstructor {
        private static final int MOST_REPEATED_VALUES = 200_000;

        private final IdentityHashMap<Node, Long> anchored = new IdentityHashMap<>();
        private long values;
        private long repeated;

        BoundedAliases(LoaderOptions options) {
            super(options);
        }

        @Override
        protected Object constructObject(Node node) {
            if (node.isTwoStepsConstruction()) {
                throw new YAMLException("an alias refers to a value that contains it");
            }
            long before = values;
            long again = anchored.getOrDefault(node, 0L);
            values += Math.max(1, again);
            repeated += again;
            if (repeated > MOST_REPEATED_VALUES) {
                throw new YAMLException("aliases repeat more than " + MOST_REPEATED_VALUES + " values");
            }
            Object value = super.constructObject(node);
            // A merge key repeats the values inside an anchor without visiting the anchor itself.
            if (node.getAnchor() != null || node.getNodeId() != NodeId.scalar) {
                anchored.putIfAbsent(node, values - before);
            }
            return value;
        }

        @Override
        public Object getData() {
            anchored.clear();
            return super.getData();
        }
    }

    private static final class Scalars extends Resolver {
        @Override
        protected void addImplicitResolvers() {
            addImplicitResolver(Tag.BOOL, BOOL, "yYnNtTfFoO");
            addImplicitResolver(Tag.INT, INTEGER, "-+0123456789");
            addImplicitResolver(Tag.FLOAT, KubernetesYaml.FLOAT, "-+0123456789.");
            addImplicitResolver(Tag.MERGE, MERGE, "<");
            addImplicitResolver(Tag.NULL, NULL, "~nN\0");
            addImplicitResolver(Tag.NULL, EMPTY, null);
        }
    }

    /** Puts double quotes on text that would otherwise be read back as something else. */
    private static final class Quoting extends Representer {
        Quoting(DumperOptions options) {
            super(options);
        }

        @Override
        protected Node representScalar(Tag tag, String value, DumperOptions.@Nullable ScalarStyle style) {
            boolean ambiguous = tag.equals(Tag.STR)
                    && (!STANDARD.resolve(NodeId.scalar, value, true).equals(Tag.STR)
                            || AMBIGUOUS.matcher(value).matches());
            return super.representScalar(tag, value, ambiguous ? DumperOptions.ScalarStyle.DOUBLE_QUOTED : style);
        }
    }
}
