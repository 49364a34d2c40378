package dev.flotilla.api.networking;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.schema.Schema.OneOf;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings an exported Service, as {@code derived-NAME}, to each cluster that it is propagated to. */
public record ServiceImport(
        Meta metadata,

        @JsonPropertyDescription("The Service to derive.") @Nullable
        Spec spec,

        @JsonPropertyDescription("Left to other implementations of this API.") @Nullable
        Status status)
        implements ApiObject {
    public static final String HEADLESS = "Headless";

    public record Spec(
            @JsonPropertyDescription("Its ports, named as the exported Service names them.") @Required
            List<Port> ports,

            @JsonPropertyDescription("Left to other implementations of this API.") @Size(max = 1)
            List<String> ips,

            @JsonPropertyDescription("ClusterSetIP gives it an address in each cluster; Headless, none.")
            @Required
            @OneOf({"ClusterSetIP", HEADLESS})
            String type,

            @JsonPropertyDescription("ClientIP keeps each client with one endpoint.")
            String sessionAffinity,

            @JsonPropertyDescription("For how long.") @Nullable
            Affinity sessionAffinityConfig) {}

    public record Port(
            @JsonPropertyDescription("The port's name.") String name,
            @JsonPropertyDescription("TCP, UDP or SCTP.") String protocol,

            @JsonPropertyDescription("The application's protocol.")
            String appProtocol,

            @JsonPropertyDescription("Its number.") @Required
            int port) {
        public Port {
            protocol = protocol.isEmpty() ? "TCP" : protocol;
        }
    }

    public record Affinity(
            @JsonPropertyDescription("The setting for ClientIP.") @Nullable
            Timeout clientIP) {}

    public record Timeout(
            @JsonPropertyDescription("How long a client stays with its endpoint.") @Nullable
            Integer timeoutSeconds) {}

    public record Status(
            @JsonPropertyDescription("The exporting clusters.")
            List<Source> clusters) {}

    public record Source(
            @JsonPropertyDescription("The cluster.") @Required
            String cluster) {}
}
