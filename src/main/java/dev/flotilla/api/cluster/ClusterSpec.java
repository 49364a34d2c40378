package dev.flotilla.api.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.schema.Schema.Formatted;
import dev.flotilla.api.schema.Schema.OneOf;
import dev.flotilla.api.schema.Schema.UniqueBy;
import dev.flotilla.api.schema.TextFormat;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@RecordBuilder
@ValidationRule(
        value = "!has(self.zone) || self.zone == '' || !has(self.zones) || size(self.zones) == 0",
        fieldPath = ".zone",
        message = "cannot be combined with zones")
public record ClusterSpec(
        @JsonPropertyDescription(
                "Identifies the cluster whatever its name: usually the UID of its kube-system namespace.")
        String id,

        @JsonPropertyDescription("Push if the hub writes to the cluster; Pull if an agent inside it fetches its Works.")
        @Required
        @OneOf({"Push", "Pull"})
        String syncMode,

        @JsonPropertyDescription("The URL of the cluster's API server, without user, query or fragment.")
        @Formatted(TextFormat.ENDPOINT)
        String apiEndpoint,

        @JsonPropertyDescription("The hub Secret that holds the keys token and caBundle.") @Nullable
        SecretReference secretRef,

        @JsonPropertyDescription("The hub Secret with a token that may impersonate users in the cluster.") @Nullable
        SecretReference impersonatorSecretRef,

        @JsonPropertyDescription("Accepts any certificate from the API server, so that no caBundle is needed.")
        boolean insecureSkipTLSVerification,

        @JsonPropertyDescription("An http, https or socks5 proxy through which to reach the API server.")
        @Formatted(TextFormat.PROXY)
        String proxyURL,

        @JsonPropertyDescription("Headers to send to the proxy.")
        Map<String, String> proxyHeader,

        @JsonPropertyDescription("Who hosts the cluster. Field selectors and spread constraints can use it.")
        @Formatted(TextFormat.LABEL_VALUE)
        String provider,

        @JsonPropertyDescription("The cluster's region. Field selectors and spread constraints can use it.")
        @Formatted(TextFormat.LABEL_VALUE)
        String region,

        @JsonPropertyDescription("The older form of zones, for one zone.") @Formatted(TextFormat.LABEL_VALUE)
        String zone,

        @JsonPropertyDescription("The zones that the cluster spans.") @Formatted(TextFormat.LABEL_VALUE)
        List<String> zones,

        @JsonPropertyDescription("Keep away workloads whose placement does not tolerate them.")
        @UniqueBy({"key", "effect"})
        List<Taint> taints,

        @JsonPropertyDescription("Classes of node by free resources, for a finer estimate of how many replicas fit.")
        @UniqueBy("grade")
        List<ResourceModel> resourceModels)
        implements ClusterSpecBuilder.With {

    public static final String PUSH = "Push";
    public static final String PULL = "Pull";

    public record SecretReference(
            @JsonPropertyDescription("The Secret's namespace.") @Required @Size(min = 1)
            String namespace,

            @JsonPropertyDescription("The Secret's name.") @Required @Size(min = 1)
            String name) {
        public Key key() {
            return new Key(namespace, name);
        }
    }

    public record ResourceModel(
            @JsonPropertyDescription("The class's rank; a higher grade has more free resources.")
            @Required
            @Min(0)
            @JsonInclude(JsonInclude.Include.ALWAYS)
            int grade,

            @JsonPropertyDescription(
                    "The free resources of a node in this class. Each grade starts where the one below ends.")
            @Required
            @Size(min = 1)
            List<Range> ranges) {}

    public record Range(
            @JsonPropertyDescription("The resource, such as cpu or memory.") @Required @Size(min = 1)
            String name,

            @JsonPropertyDescription("The lower bound, included. The lowest grade starts at zero.") @Required
            Quantity min,

            @JsonPropertyDescription("The upper bound, excluded. The highest grade has none.") @Required
            Quantity max) {}

    /** {@code zones}, or else the older {@code zone}. */
    public List<String> allZones() {
        return zones.isEmpty() && !zone.isEmpty() ? List.of(zone) : zones;
    }
}
