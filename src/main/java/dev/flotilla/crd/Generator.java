package dev.flotilla.crd;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/** Run by the build: writes the CRDs where {@link Definitions} finds them. */
public final class Generator {
    private Generator() {}

    /** The one argument is the directory of compiled classes. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0], Definitions.class.getPackageName().replace('.', '/'));
        Files.write(
                folder.resolve(Definitions.RESOURCE),
                Json.bytes(Shells.ALL.stream().map(Generator::definition).toList()));
    }

    private static ObjectNode definition(Shell shell) {
        ResourceType type = shell.type();
        ObjectNode definition = Json.tree(Kinds.CRD.gvk());
        ObjectNode metadata = definition.putObject("metadata").put("name", type.qualifiedName());
        if (!Definitions.isShared(type.qualifiedName())) {
            // Deleting it would delete every object of the kind.
            metadata.putObject("labels").put(Labels.DELETION_PROTECTED, "Always");
        }
        ObjectNode spec = definition
                .putObject("spec")
                .put("group", type.gvk().group())
                .put("scope", type.namespaced() ? "Namespaced" : "Cluster");
        ObjectNode names = spec.putObject("names")
                .put("kind", type.gvk().kind())
                .put("listKind", type.gvk().kind() + "List")
                .put("plural", type.plural())
                .put("singular", type.gvk().kind().toLowerCase(Locale.ROOT));
        putUnlessEmpty(names, "shortNames", shell.shortNames());
        putUnlessEmpty(names, "categories", shell.categories());

        ObjectNode version = spec.putArray("versions")
                .addObject()
                .put("name", type.gvk().version())
                .put("served", true)
                .put("storage", true);
        putUnlessEmpty(version, "additionalPrinterColumns", shell.columns());
        ObjectNode schema = Schemas.of(shell);
        if (schema.path("properties").has("status")) {
            version.putObject("subresources").putObject("status");
        }
        version.putObject("schema").set("openAPIV3Schema", schema);
        return definition;
    }

    private static void putUnlessEmpty(ObjectNode parent, String field, List<?> values) {
        if (!values.isEmpty()) {
            parent.set(field, Json.MAPPER.valueToTree(values));
        }
    }
}
