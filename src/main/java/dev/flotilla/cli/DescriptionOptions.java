package dev.flotilla.cli;

import dev.flotilla.api.cluster.ClusterDescription;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options by which a command describes a member. */
final class DescriptionOptions {
    @Option(
            names = {"--provider", "--cluster-provider"},
            paramLabel = "NAME",
            description = "Who hosts the member.")
    private String provider = "";

    @Option(
            names = {"--region", "--cluster-region"},
            paramLabel = "NAME",
            description = "The member's region.")
    private String region = "";

    @Option(
            names = {"--zones", "--cluster-zones"},
            split = ",",
            paramLabel = "ZONE",
            description = "The member's zones.")
    private List<String> zones = new ArrayList<>();

    @Option(names = "--labels", split = ",", paramLabel = "KEY=VALUE", description = "Labels for the Cluster.")
    private Map<String, String> labels = new LinkedHashMap<>();

    ClusterDescription description() {
        return new ClusterDescription(provider, region, zones, labels);
    }
}
