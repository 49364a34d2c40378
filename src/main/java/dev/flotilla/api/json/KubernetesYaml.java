package dev.flotilla.api.json;

import java.io.Reader;
import java.io.StringReader;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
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

    private static final int MOST_EMBEDDED_VALUES = 150_000;

    private static final Resolver STANDARD = new Resolver();

    private KubernetesYaml() {}

    /** The text passes a limit, which the message names. It quotes nothing. */
    public static final class LimitException extends YAMLException {
        private static final long serialVersionUID = 1;

        LimitException(String message) {
            super(message);
        }
    }

    /** The only document of a text that is part of an object. */
    public static JsonNode read(String text) {
        return tree(documents(new StringReader(text), MOST_EMBEDDED_VALUES).getSingleData(Object.class));
    }

    /**
     * Hands over each document in turn; an empty one is a null node.
     *
     * @param mostValues in all of them, keys included
     */
    public static void readAll(Reader text, long mostValues, Consumer<JsonNode> action) {
        SafeConstructor documents = documents(text, mostValues);
        while (documents.checkData()) {
            action.accept(tree(documents.getData()));
        }
    }

    /** With sorted keys. */
    public static String write(JsonNode tree) {
        return writer().dump(Json.MAPPER.readValue(Json.canonical(tree), Object.class));
    }

    private static JsonNode tree(@Nullable Object document) {
        return document == null ? Json.MAPPER.nullNode() : Json.MAPPER.valueToTree(document);
    }

    private static SafeConstructor documents(Reader text, long mostValues) {
        var loading = new LoaderOptions();
        loading.setCodePointLimit(Integer.MAX_VALUE);
        loading.setMaxAliasesForCollections(Integer.MAX_VALUE);
        loading.setNestingDepthLimit(200);
        var documents = new BoundedAliases(loading);
        documents.setAllowDuplicateKeys(false);
        documents.setComposer(new Composer(new BoundedValues(text, loading, mostValues), new Scalars(), loading));
        return documents;
    }

    private static Yaml writer() {
        var dumping = new DumperOptions();
        dumping.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        dumping.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        var loading = new LoaderOptions();
        return new Yaml(new SafeConstructor(loading), new Quoting(dumping), dumping, loading, new Scalars());
    }

    /** Two bytes of text can be a value, which takes some hundred in memory until its document is built. */
    private static final class BoundedValues extends ParserImpl {
        private final long most;
        private long values;

        BoundedValues(Reader text, LoaderOptions options, long most) {
            super(new StreamReader(text), options);
            this.most = most;
        }

        @Override
        public Event getEvent() {
            Event event = super.getEvent();
            if (event instanceof NodeEvent && ++values > most) {
                throw new LimitException("it holds more than " + most + " values");
            }
            return event;
        }
    }

    /** Measures each document before it is built. */
    private static final class BoundedAliases extends SafeConstructor {
        private final AliasBudget budget = new AliasBudget();
        private boolean building;

        BoundedAliases(LoaderOptions options) {
            super(options);
        }

        @Override
        protected Object constructObject(Node node) {
            if (building) {
                return super.constructObject(node);
            }
            budget.charge(node);
            building = true;
            Object document = super.constructObject(node);
            building = false;
            return document;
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
