package dev.flotilla.room;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.core.Key;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoomTest {
    private static final String AFFINITY =
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [%s]}}}";
    private static final String LABELLED = "1{labels: {zone: a, cores: '8'}}; 2{labels: {zone: b, cores: '16'}}; 4";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        no replica spans nodes              | 16; 16; 16                                         | cpu: 40             | ""                                          | 0
        what is left of each node is lost   | 5; 5                                               | cpu: 2              | ""                                          | 4
        the scarcest resource decides       | 16                                                 | cpu: 1, memory: 30Gi | ""                                         | 2
        every pod takes a slot              | 16{more: {pods: '3'}}                              | cpu: 1m             | ""                                          | 3
        one that asks for nothing too       | 16{more: {pods: '3'}}                              | ""                  | ""                                          | 3
        extended resources count            | 16{more: {example.com/gpu: '2'}}; 16               | example.com/gpu: 1  | ""                                          | 2
        a cordoned node is no room          | 4{cordoned: true}; 1                               | cpu: 1              | ""                                          | 1
        nor is one that is not ready        | 4{ready: false}; 1                                 | cpu: 1              | ""                                          | 1
        a taint keeps it off                | 4{taints: [{key: a, effect: NoSchedule}]}; 1       | cpu: 1              | ""                                          | 1
        unless it is tolerated              | 4{taints: [{key: a, effect: NoExecute}]}; 1        | cpu: 1              | tolerations: [{key: a, operator: Exists}]   | 5
        or only a preference                | 4{taints: [{key: a, effect: PreferNoSchedule}]}; 1 | cpu: 1              | ""                                          | 5
        or is named for what it requests    | 4{taints: [{key: x.io/gpu, effect: NoSchedule}], more: {x.io/gpu: '2'}} | x.io/gpu: 1 | ""                     | 2
        a selector picks nodes              | 4{labels: {disk: ssd}}; 1                          | cpu: 1              | nodeSelector: {disk: ssd}                   | 4
        by a label of one node too          | 4{labels: {kubernetes.io/hostname: a}}; 1          | cpu: 1              | nodeSelector: {kubernetes.io/hostname: a}   | 4
        """)
    void countsNodeByNode(String rule, String nodes, String requests, String spec, int expected) {
        assertThat(Members.room(nodes).count(Members.replica(requests, spec))).isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        {matchExpressions: [{key: zone, operator: In, values: [a, b]}]}                                          | 3
        {matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}                                          | 6
        {matchExpressions: [{key: zone, operator: Exists}]}                                                      | 3
        {matchExpressions: [{key: zone, operator: DoesNotExist}]}                                                | 4
        {matchExpressions: [{key: cores, operator: Gt, values: ['8']}]}                                          | 2
        {matchExpressions: [{key: cores, operator: Lt, values: ['9']}]}                                          | 1
        {matchExpressions: [{key: zone, operator: Gt, values: ['1']}]}                                           | 0
        {matchFields: [{key: metadata.name, operator: In, values: [n2]}]}                                        | 4
        {matchExpressions: [{key: zone, operator: Exists}, {key: cores, operator: In, values: ['8']}]}           | 1
        {matchExpressions: [{key: zone, operator: In, values: [a]}]}, {matchFields: [{key: metadata.name, operator: In, values: [n2]}]} | 5
        {}                                                                                                       | 0
        """)
    void requiredAffinityIsKept(String terms, int expected) {
        assertThat(Members.room(LABELLED).count(Members.replica("cpu: 1", AFFINITY.formatted(terms))))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        what is used is gone            | shop  | hard: {requests.cpu: '5'}                            | requests.cpu: 1500m | 3
        a bare name is a request        | shop  | hard: {cpu: '2'}                                     | ""                  | 2
        a limit is at least the request | shop  | hard: {limits.cpu: '4'}                              | ""                  | 4
        pods are counted                | shop  | hard: {count/pods: '6'}                              | count/pods: '1'     | 5
        an overdrawn one has no room    | shop  | hard: {pods: '1'}                                    | pods: '4'           | 0
        other things are not its affair | shop  | hard: {secrets: '0', requests.storage: '0'}          | ""                  | 16
        nor is another namespace's      | other | hard: {cpu: '0'}                                     | ""                  | 16
        a scope that it is not in       | shop  | hard: {pods: '0'}, scopes: [BestEffort]              | ""                  | 16
        one that it is in               | shop  | hard: {pods: '1'}, scopes: [NotBestEffort]           | ""                  | 1
        its priority class              | shop  | hard: {pods: '2'}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]} | "" | 2
        another priority class          | shop  | hard: {pods: '2'}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [low]}]}  | "" | 16
        """)
    void quotasBoundIt(String rule, String namespace, String spec, String used, int expected) {
        RoomReport.Quota quota = QuotaRules.of(Samples.yaml(
                "{metadata: {namespace: %s, name: team}, spec: {%s}, status: {used: {%s}}}", namespace, spec, used));
        assertThat(Census.of(Members.nodes("16"), List.of(), List.of(quota))
                        .count(Members.replica("cpu: 1", "priorityClassName: high")))
                .isEqualTo(expected);
    }

    @Test
    void podsTakeTheirNodesAndThoseThatWaitTheEmptiestThatSuitsThem() {
        List<Node> nodes = Members.nodes("8{labels: {disk: ssd}}; 8; 8");
        List<Pod> pods = List.of(
                Members.pod("n1", "7", ""),
                Members.pod("", "3", "nodeSelector: {disk: ssd}"),
                Members.pod("", "99", ""),
                Members.pod("gone", "1", ""));
        Room room = Census.of(nodes, pods, List.of());
        assertThat(room.count(Members.replica("cpu: 1", ""))).isEqualTo(5 + 1 + 8);
        assertThat(room.count(Members.replica("cpu: 8", ""))).isOne();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        each fits, but not both          | 8; 4    | 1x6 1x5         | false
        the large one chooses first      | 8; 8    | 2x4 1x8         | true
        a tight fit is found             | 8; 8    | 1x3 1x4 1x5 1x4 | true
        the totals alone would say yes   | 5; 5; 5 | 2x3 2x3         | false
        """)
    void componentsMustFitTogether(String rule, String nodes, String parts, boolean fits) {
        List<Demand> set = Stream.of(parts.split(" "))
                .map(part ->
                        Members.replica("cpu: " + part.substring(2), "").get(0).times(part.charAt(0) - '0'))
                .toList();
        assertThat(Members.room(nodes).count(set) > 0).isEqualTo(fits);
    }

    @ParameterizedTest(name = "{3}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        2; 16; 64{cordoned: true} | cpu: 40               | ""                   | cpu is short: a pod asks for 40, and the largest node, n1 in east, has 16 in all
        16                        | cpu: 1, memory: 100Gi | ""                   | memory is short: a pod asks for 100Gi, and the largest node, n0 in east, has 64Gi in all
        16                        | cpu: 1, x.io/gpu: 1   | ""                   | x.io/gpu is short: a pod asks for 1, and no node that it may use has any
        16                        | cpu: 1                | nodeSelector: {a: b} | east has no usable node that its node selector, affinity and tolerations allow
        16{more: {pods: '1'}}     | cpu: 1                | ""                   | pod slots are short
        """)
    void aShortageIsNamed(String nodes, String requests, String spec, String expected) {
        assertThat(Members.room(nodes)
                        .shortage("east", Members.replica(requests, spec))
                        .orElseThrow()
                        .describe())
                .isEqualTo(expected);
    }

    @Test
    void claimsTakeNodesAndQuotaUntilTheyAreGivenUp() {
        RoomReport.Quota quota =
                QuotaRules.of(Samples.yaml("{metadata: {namespace: shop, name: team}, spec: {hard: {cpu: '5'}}}"));
        List<Demand> small = Members.replica("cpu: 1", "");
        var book = new RoomBook();
        book.survey("east", Census.of(Members.nodes("4; 4"), List.of(), List.of(quota)));
        assertThat(book.rooms().get("east").count(Members.replica("cpu: 4", "")))
                .isOne();

        assertThat(book.claim(
                        new Key("shop", "web"),
                        Map.of("east", List.of(small.get(0).times(2)))))
                .isFalse();
        assertThat(book.rooms().get("east").count(small)).isEqualTo(3);
        assertThat(book.rooms()
                        .get("east")
                        .shortage("east", small)
                        .orElseThrow()
                        .describe())
                .isEqualTo("the ResourceQuota team in east limits cpu");

        assertThat(book.claim(new Key("shop", "web"), Map.of())).isTrue();
        assertThat(book.rooms().get("east").count(small)).isEqualTo(5);
    }
}
