package dev.flotilla.cli;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.KindNames;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** How a command is told which template it is about. */
final class TemplateOptions {
    record Template(ResourceType type, ObjectId id) {}

    @Option(
            names = {"-n", "--namespace"},
            description = "Default: the kubeconfig's, or 'default'.")
    private @Nullable String namespace;

    @Parameters(
            paramLabel = "KIND/NAME",
            converter = Reference.Converter.class,
            description = "The template, such as deployment/web or jobs.batch/report.")
    Reference reference;

    /** @param usualNamespace the kubeconfig's */
    Template resolve(ApiServer hub, String usualNamespace) {
        return resolve(hub, reference, Objects.requireNonNullElse(namespace, usualNamespace));
    }

    static Template resolve(ApiServer hub, Reference reference, String namespace) {
        ResourceType type = KindNames.resolve(Discovery.read(hub).preferred().values(), reference.kind())
                .orElseThrow(() -> new IllegalArgumentException("the hub serves no kind called " + reference.kind()));
        var key = new Key(type.namespaced() ? namespace : "", reference.name());
        return new Template(type, ObjectId.of(type.gvk(), key));
    }
}
