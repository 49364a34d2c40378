package dev.flotilla.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.Quantity;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@RecordBuilder
public record ClusterSpec(
        String id,
        String syncMode,
        String apiEndpoint,
        @Nullable SecretReference secretRef,
        @Nullable SecretReference impersonatorSecretRef,
        boolean insecureSkipTLSVerification,
        String proxyURL,
        Map<String, String> proxyHeader,
        String provider,
        String region,
        String zone,
        List<String> zones,
        List<Taint> taints,
        List<ResourceModel> resourceModels)
        implements ClusterSpecBuilder.With {

    public static final String PUSH = "Push";
    public static final String PULL = "Pull";

    public record SecretReference(String namespace, String name) {
        public Key key() {
            return new Key(namespace, name);
        }
    }

    public record ResourceModel(
            @JsonInclude(JsonInclude.Include.ALWAYS) int grade, List<Range> ranges) {}

    public record Range(String name, Quantity min, Quantity max) {}

    /** {@code zones}, or else the older {@code zone}. */
    public List<String> allZones() {
        return zones.isEmpty() && !zone.isEmpty() ? List.of(zone) : zones;
    }
}
