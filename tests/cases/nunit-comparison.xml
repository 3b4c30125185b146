<test-results>
              <test-case name="Cart.Odd(2)" executed="True" result="Failure" success="False" time="0.008" asserts="1">
                <failure>
                  <message><![CDATA[  Expected: 1
  But was:  0
]]></message>
                  <stack-trace><![CDATA[at Cart.Odd (System.Int32 x) [0x00014] in <5abfa7c3ea5e45afbfe613270cad7397>:0
]]></stack-trace>
                </failure>
              </test-case>
</test-results>
