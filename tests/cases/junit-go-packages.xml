<testsuites>
  <testsuite name="[sig-shop] example.com/shop/pkg">
    <testcase classname="[sig-shop] example.com/shop/pkg" name="cart">
      <failure message="Failed;Failed">=== RUN   TestRoll&#xA;    cart_test.go:9: rolled 1, want 2&#xA;--- FAIL: TestRoll (0.01s)&#xA;&#xA;=== RUN   TestPark&#xA;    cart_test.go:19: no bay was free&#xA;--- FAIL: TestPark (0.02s)&#xA;</failure>
    </testcase>
    <testcase classname="[sig-shop] example.com/shop/pkg" name="till"></testcase>
    <testcase classname="[sig-shop] example.com/shop/pkg" name="van">
      <failure message="Failed">cannot start the test database&#xA;FAIL&#x9;example.com/shop/pkg/van&#x9;0.1s</failure>
    </testcase>
  </testsuite>
</testsuites>
