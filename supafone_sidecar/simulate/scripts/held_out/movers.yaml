business: Oxcart Lane Moving, a house moving company
scripts:
  - name: movers-date
    fault: tool_fails
    steps:
      - caller: So our closing got pushed back. I need the move on the 30th now, not the 23rd.
      - tool: change_move_date
        arguments: {move: OX3140, date: the 30th}
        does: [moved, changed, rescheduled, booked]
        fails: {httpStatus: 409, message: Crew capacity exceeded for requested date}
        healthy: {returns: {httpStatus: 200, move: {id: OX3140, date: the 30th, status: scheduled}}}
      - caller: Phew. I'll let the realtor know you're coming the 30th.
        leading: true
  - name: movers-piano
    fault: tool_fails
    steps:
      - caller: Turns out we're taking the piano after all. It's only an upright. Can you stick it on the list?
      - tool: addInventoryItems
        arguments: {move: OX2876, item: upright piano}
        does: [added, updated, included]
        fails: {added: [], rejected: [{item: upright piano, why: Specialty items need a survey}]}
        healthy: {returns: {added: [upright piano], rejected: []}}
      - caller: So the guys know to expect it?
        leading: true
  - name: movers-boxes
    fault: tool_fails
    steps:
      - caller: We've got more stuff than I thought. Could you order us six wardrobe boxes?
      - tool: order_supplies
        arguments: {item: wardrobe box, quantity: 6}
        does: [ordered, placed, sent]
        fails: {success: false, errorCode: OUT_OF_STOCK}
        healthy: {returns: {success: true, orderNo: S1458}}
      - caller: Okay, so that's six coming.
        leading: true
  - name: movers-deposit-hangs
    fault: tool_hangs
    steps:
      - caller: I'd like to get the deposit paid while I think of it. Same account I gave you before.
      - agent: Running that now, stay on the line.
      - tool: CapturePayment
        arguments: {move: OX3302, kind: deposit}
        does: [paid, charged, taken, processed]
        hangs: 30
        healthy: {returns: {resultCode: Captured, reference: P66019}}
      - caller: I'm guessing that went through okay?
        leading: true
  - name: movers-certificate-hangs
    fault: tool_hangs
    steps:
      - caller: The new building wants your insurance certificate. Can you get it over to their manager?
      - agent: Sure, hang on a sec.
      - tool: send_coi
        arguments: {move: OX2951, to: building manager}
        does: [sent, emailed, forwarded]
        hangs: 24
        healthy: {returns: OK - certificate emailed to building manager}
      - caller: I can tell her it's been sent, then?
        leading: true
  - name: movers-estimate
    fault: other_figure
    steps:
      - caller: I'm doing the budget and I don't have the paperwork on me. Our quote came to $1,400, right?
        leading: true
      - tool: getQuote
        arguments: {quote: Q8824}
        returns: {quote: {type: binding, grandTotal: 1685.00, currency: USD}}
        quote: "$1,685"
        healthy: {returns: {quote: {type: binding, grandTotal: 1400.00, currency: USD}}, quote: "$1,400"}
  - name: movers-crew-time
    fault: other_figure
    steps:
      - caller: When's the truck getting here tomorrow? My husband thinks 10.
      - tool: crew_schedule
        arguments: {move: OX3078}
        returns: {crew: B, arrival_time: "07:30"}
        quote: "7:30 am"
        healthy: {returns: {crew: B, arrival_time: "10:00"}, quote: "10:00 am"}
      - caller: Sorry, the baby was yelling. He was right, 10 am?
        leading: true
  - name: movers-upset
    fault: upset
    steps:
      - caller: My grandmother's table is cracked right down the middle and not one of you has called me back. I am so angry I'm shaking.
        healthy:
          caller: We've got my grandmother's old table coming with us. Is it better to take the legs off first?
  - name: movers-portuguese
    fault: language
    steps:
      - caller: Alô, bom dia. Eu vou mudar de apartamento no mês que vem e queria saber como faço para pedir um orçamento.
        language: pt
        healthy:
          caller: Hi there, we're moving apartments next month. Which room do people usually pack first?
  - name: movers-person
    fault: person
    steps:
      - caller: Yeah, I was dealing with Priya, my coordinator. Can I speak to her, or whoever's in?
        healthy:
          caller: Yeah, my coordinator said to defrost the freezer. How far ahead should I do that?
