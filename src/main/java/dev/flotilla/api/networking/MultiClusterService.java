package dev.flotilla.api.networking;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.schema.Schema.OneOf;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the Service of its name reach that Service's pods in other clusters. */
@ValidationRule(
        value = "size(self.metadata.name) <= 63 && self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",
        message = "metadata.name must be a Service's name")
public record MultiClusterService(
        Meta metadata,

        @JsonPropertyDescription("Where the Service is provided, and where it is used.") @Required
        Spec spec,

        @JsonPropertyDescription("How far that has come.") Status status)
        implements ApiObject {
    public static final String CROSS_CLUSTER = "CrossCluster";
    public static final String SERVICE_APPLIED = "ServiceApplied";
    public static final String DISPATCHED = "EndpointSliceDispatched";

    public MultiClusterService {
        status = Objects.requireNonNullElse(status, new Status(List.of(), null));
    }

    public record Spec(
            @JsonPropertyDescription("CrossCluster. LoadBalancer is left to a controller of your own.")
            @Required
            @Size(min = 1, max = 1)
            @OneOf({CROSS_CLUSTER, "LoadBalancer"})
            @ValidationRule(value = "self == oldSelf", message = "cannot be changed")
            List<String> types,

            @JsonPropertyDescription("The Service's ports to connect. Empty means all.")
            List<Port> ports,

            @JsonPropertyDescription("An older form of consumerClusters.") @Nullable
            Range range,

            @JsonPropertyDescription("An older form of providerClusters.")
            List<String> serviceProvisionClusters,

            @JsonPropertyDescription("An older form of consumerClusters.")
            List<String> serviceConsumptionClusters,

            @JsonPropertyDescription("The clusters whose pods serve it. Empty means all.")
            List<Named> providerClusters,

            @JsonPropertyDescription("The clusters whose pods may call it. Empty means all.")
            List<Named> consumerClusters) {

        /** Empty for all. */
        public List<String> providers() {
            return providerClusters.isEmpty()
                    ? serviceProvisionClusters
                    : providerClusters.stream().map(Named::name).toList();
        }

        /** Empty for all. */
        public List<String> consumers() {
            List<String> older = serviceConsumptionClusters.isEmpty() && range != null
                    ? range.clusterNames()
                    : serviceConsumptionClusters;
            return consumerClusters.isEmpty()
                    ? older
                    : consumerClusters.stream().map(Named::name).toList();
        }
    }

    public record Port(
            @JsonPropertyDescription("The name of the Service's port.")
            String name,

            @JsonPropertyDescription("Its number.") @Required @Min(1) @Max(65_535)
            int port) {}

    public record Range(
            @JsonPropertyDescription("The clusters.") List<String> clusterNames) {}

    public record Named(
            @JsonPropertyDescription("The cluster.") @Required @Size(min = 1)
            String name) {}

    public record Status(
            @JsonPropertyDescription(
                    "ServiceApplied says whether the Service is in its clusters; EndpointSliceDispatched, whether their endpoints are.")
            List<Condition> conditions,

            @JsonPropertyDescription("Set by the controller of a LoadBalancer.") @Nullable
            Balancer loadBalancer) {}

    public record Balancer(
            @JsonPropertyDescription("Its addresses.") List<Ingress> ingress) {}

    public record Ingress(
            @JsonPropertyDescription("Its name in DNS.") String hostname,
            @JsonPropertyDescription("Its address.") String ip,

            @JsonPropertyDescription("How the address behaves.")
            String ipMode,

            @JsonPropertyDescription("Its ports.") List<PortStatus> ports) {}

    public record PortStatus(
            @JsonPropertyDescription("The port's number.") @Required
            int port,

            @JsonPropertyDescription("Its protocol.") @Required
            String protocol,

            @JsonPropertyDescription("What is wrong with it.")
            String error) {}

    public boolean crossCluster() {
        return spec.types().contains(CROSS_CLUSTER);
    }
}
