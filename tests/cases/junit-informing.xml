<testsuite name="openshift-tests">
  <testcase name="[sig-cart] Cart should steer" lifecycle="informing"><failure>the wheel is locked</failure></testcase>
  <testcase name="[sig-cart] Cart should fold">
    <properties><property name="lifecycle" value="informing"/></properties>
    <failure>the hinge is rusty</failure>
  </testcase>
  <testcase name="[sig-cart] Cart should roll"/>
  <testcase name="[sig-cart] Cart should stop"/>
  <testcase name="[sig-cart] Cart should stop"><failure>the brake slipped</failure></testcase>
</testsuite>
