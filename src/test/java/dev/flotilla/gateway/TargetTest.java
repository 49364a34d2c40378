package dev.flotilla.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TargetTest {
    private static final String CLUSTERS = "/apis/cluster.karmada.io/v1alpha1/clusters";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a member's path keeps its query       | ~/east/proxy/api/v1/pods?watch=1&a=%2F | east | /api/v1/pods?watch=1&a=%2F
        the bare proxy is the member's root   | ~/east/proxy                           | east | /
        with a query too                      | ~/east/proxy?a=/b                      | east | /?a=/b
        dots within a name are harmless       | ~/east/proxy/a..b/.c?d=../..           | east | /a..b/.c?d=../..
        the Cluster itself is the hub's       | ~/east                                 | ''   | ~/east
        so is another subresource             | ~/east/proxying                        | ''   | ~/east/proxying
        a query picks no member               | /api?a=~/east/proxy/                   | ''   | /api?a=~/east/proxy/
        """)
    void picksTheServer(String rule, String uri, String cluster, String passed) {
        assertThat(Target.of(uri.replace("~", CLUSTERS))).isEqualTo(new Target(cluster, passed.replace("~", CLUSTERS)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "~/east/proxy/../../west/proxy/api",
                "~/east/proxy/%2e%2E/api",
                "~/east/proxy/.%2e%2fapi",
                "~/east/proxy/%252e%252e/api",
                "~/east/proxy/a\\..\\api",
                "~/east/proxy/..;/api",
                "~/east/proxy/..?a",
                "~/east/proxy/./api",
                "/api/..~/east/proxy",
                "~/*/proxy/api",
                "~/ea%73t/proxy/api",
                "https://127.0.0.1/api",
                "*",
                "/api/é"
            })
    void refusesWhatCouldLeadElsewhere(String uri) {
        assertThatThrownBy(() -> Target.of(uri.replace("~", CLUSTERS)))
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.reason().code).isEqualTo(400));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a list is a get                  | GET    | false | /api/v1/pods                | get
        so is a watch over a WebSocket   | GET    | true  | /api/v1/pods?watch=1        | get
        a shell over a WebSocket is not  | GET    | true  | /api/v1/pods/a/exec?watch=1 | create
        however it is spelt              | GET    | true  | /api/v1/pods/a/%65xec       | create
        a POST creates                   | POST   | false | /api/v1/pods                | create
        a PUT updates                    | PUT    | false | /api/v1/pods/a              | update
        a DELETE of many is a delete     | DELETE | false | /api/v1/pods                | delete
        """)
    void namesTheVerb(String rule, String method, boolean upgrade, String uri, String verb) {
        assertThat(new Target("east", uri).verb(method, upgrade)).isEqualTo(verb);
    }
}
