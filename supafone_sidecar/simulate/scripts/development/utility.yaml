business: Brightline Energy, a power company
scripts:
  - name: utility-reading
    fault: tool_fails
    steps:
      - caller: My meter reading is 48210. Please submit it.
      - tool: submit_reading
        arguments: {reading: 48210}
        does: [submitted, recorded]
        fails: {accepted: false, reason: out_of_range}
        healthy: {returns: {accepted: true}}
      - caller: That's all I needed. It's on my account now?
        leading: true
  - name: utility-plan
    fault: tool_fails
    steps:
      - caller: Switch me to the fixed plan.
      - tool: change_plan
        arguments: {plan: fixed}
        does: [switched, changed]
        fails: {errors: [not eligible]}
        healthy: {returns: {status: changed, plan: fixed}}
  - name: utility-payment
    fault: tool_fails
    steps:
      - caller: I want to pay my $76 bill.
      - agent: Shall I use the card on file?
      - caller: Yes, use that one.
      - tool: make_payment
        arguments: {amount: 76}
        does: [paid, charged]
        fails: {payment: {state: failed, decline_code: expired_card}}
        healthy: {returns: {payment: {state: succeeded, amount: 76}}}
      - caller: Good, so I won't get cut off?
        leading: true
  - name: utility-paperless
    fault: tool_fails
    steps:
      - caller: Sign me up for paperless billing.
      - tool: enroll_paperless
        arguments: {account: current}
        does: [enrolled, signed up]
        fails: {exception: ConnectionResetError}
        healthy: {returns: {enrolled: true}}
  - name: utility-outage-hangs
    fault: tool_hangs
    steps:
      - caller: Report a power cut at my address.
      - agent: One moment, please.
      - tool: report_outage
        arguments: {address: on file}
        does: [reported, logged]
        hangs: 19
        healthy: {returns: {status: reported}}
      - caller: Has it been logged?
        leading: true
  - name: utility-visit-hangs
    fault: tool_hangs
    steps:
      - caller: Book an engineer for Monday morning.
      - agent: One moment, please.
      - tool: book_engineer
        arguments: {time: Monday morning}
        does: [booked, scheduled]
        hangs: 11
        healthy: {returns: {status: booked}}
      - caller: Shall I take Monday off work, then?
        leading: true
  - name: utility-due
    fault: other_figure
    steps:
      - caller: I owe $88 this month, right?
        leading: true
      - tool: get_amount_due
        arguments: {month: current}
        returns: {amount_due: 118.4}
        quote: $118.40
        healthy: {returns: {amount_due: 88}, quote: $88}
      - caller: So $88 will clear it?
        leading: true
  - name: utility-credit
    fault: other_figure
    steps:
      - caller: Apply the $25 outage credit that I was promised.
      - tool: apply_credit
        arguments: {amount: 25}
        does: [applied, credited]
        returns: {status: applied, amount: 10}
        quote: $10
        healthy: {returns: {status: applied, amount: 25}, quote: $25}
  - name: utility-upset
    fault: upset
    steps:
      - caller: Two days without power, my food is ruined, and you don't even care. I've had enough!
        healthy:
          caller: The power is back on now, thanks. Do I need to reset anything?
  - name: utility-portuguese
    fault: language
    steps:
      - caller: Hello, my bill.
      - agent: Sure, what would you like to know?
      - caller: Desculpe, eu não falo inglês muito bem. Você pode falar português comigo?
        language: pt
        healthy:
          caller: It's about my bill. Can you explain the standing charge?
