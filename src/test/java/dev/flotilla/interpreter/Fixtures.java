package dev.flotilla.interpreter;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Customizations and objects of one made-up kind. */
public final class Fixtures {
    public static final Gvk WIDGET = new Gvk("example.com/v1", "Widget");

    private Fixtures() {}

    /** {@code field} is the script's place under {@code spec.customizations}. */
    public static Customization customization(String name, Gvk kind, String field, String script) {
        ObjectNode tree = Json.object();
        tree.putObject("metadata").put("name", name);
        ObjectNode spec = tree.putObject("spec");
        spec.set("target", Json.tree(kind));
        spec.putObject("customizations").putObject(field).put("luaScript", script);
        return Json.read(tree, Customization.class);
    }

    public static ObjectNode object(Gvk kind, String spec) {
        ObjectNode object = Json.tree(kind);
        object.putObject("metadata").put("namespace", "shop").put("name", "first");
        return object.set("spec", yaml(spec));
    }

    public static ObjectNode widget(String spec) {
        return object(WIDGET, spec);
    }

    public static JsonNode yaml(String text) {
        return YAMLMapper.shared().readTree(text);
    }
}
