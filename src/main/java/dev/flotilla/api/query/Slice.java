package dev.flotilla.api.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What another cluster can use of an EndpointSlice. Node names, pod references and zone hints are left out, since they
 * would be taken for that cluster's own.
 */
public record Slice(
        @JsonPropertyDescription("The EndpointSlice's name.")
        String name,

        @JsonPropertyDescription("IPv4, IPv6 or FQDN.") String addressType,

        @JsonPropertyDescription("The ports that all its endpoints serve.")
        List<Port> ports,

        @JsonPropertyDescription("The endpoints.") List<Endpoint> endpoints) {

    public record Port(
            @JsonPropertyDescription("The name of the Service's port.") @JsonInclude(JsonInclude.Include.ALWAYS)
            String name,

            @JsonPropertyDescription("TCP, UDP or SCTP.") String protocol,

            @JsonPropertyDescription("The endpoints' port.") @Nullable
            Integer port,

            @JsonPropertyDescription("The application's protocol.")
            String appProtocol) {}

    public record Endpoint(
            @JsonPropertyDescription("Its addresses.") List<String> addresses,

            @JsonPropertyDescription("Whether it takes traffic.") @Nullable
            Conditions conditions,

            @JsonPropertyDescription("Its name in DNS.") String hostname,
            @JsonPropertyDescription("Its zone.") String zone) {}

    public record Conditions(
            @JsonPropertyDescription("Whether it is to be sent new connections.") @Nullable
            Boolean ready,

            @JsonPropertyDescription("Whether it can serve them.") @Nullable
            Boolean serving,

            @JsonPropertyDescription("Whether it is stopping.") @Nullable
            Boolean terminating) {}

    public static Slice of(ObjectNode endpointSlice) {
        return Json.read(named(endpointSlice), Slice.class);
    }

    private static ObjectNode named(ObjectNode endpointSlice) {
        ObjectNode content = Json.object().setAll(endpointSlice);
        return content.put("name", ObjectId.of(endpointSlice).name());
    }
}
